import sys

import pytest

from perckit import check
from perckit.checking.expectations.key import dumps
from perclib.exercises import Case, Exercise
from perclib.exercises.catalogue import Catalogue

RIGHT = "def area(w, h):\n    return w * h\n"


def test_a_check_reads_the_file_as_it_is_saved_and_gives_the_line(tmp_path, monkeypatch, capsys):
    area = Exercise(name="area", correct=[RIGHT], cases=[Case("A box", "area(2, 5)")])
    (tmp_path / "checks.json").write_text(dumps([Catalogue([area]).key("area")]))
    (file := tmp_path / "my_shapes.py").write_text(RIGHT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    exec("from my_shapes import area\ncheck('area')", notebook := {"check": check})
    try:
        file.write_text("# Mine.\n" + RIGHT.replace("*", "+"))
        with pytest.raises(AssertionError):
            exec("check('area')", notebook)
    finally:
        del sys.modules["my_shapes"]
    assert "One change on line 3" in capsys.readouterr().out
