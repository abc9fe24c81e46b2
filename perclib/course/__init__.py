"""What an instructor does with a course folder.

Each command has a module or a package of its name. `collect`, `report` and `export` share three:
`roster` reads a table of students, `students` knows who is who, and `marks` knows what each earned.
"""
