"""A table is written back as it was saved."""

from hypothesis import given, settings, strategies

from perclib.students.table import read_table


@settings(max_examples=150, derandomize=True, deadline=None)
@given(strategies.text('a1 ,;"\r\n', max_size=40))
def test_any_table_is_written_back_as_it_was(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(content := f"id,name\n7,Amy\n{text}".encode())
    table = read_table(path, {"id", "name"}.__contains__)
    assert table.filled({}) == content
    assert table.filled({2: {1: 'A "B", C'}}) == content.replace(b"Amy", b'"A ""B"", C"')
