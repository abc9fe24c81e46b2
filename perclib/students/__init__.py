"""Who is in the class: telling students apart, and remembering what each has handed in."""
