"""Tables of students, as people and LMSs save them."""
