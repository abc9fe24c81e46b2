"""What an instructor does with a course folder: build, pack, collect, report, export."""
