"""Keys are kept between runs, and never outlive their exercise."""

from dataclasses import replace

from perclib.exercises.catalogue import Catalogue
from perclib.grading.running.stored_keys import hidden_key
from tests.grading.running.course import CATALOGUE


def test_a_stored_key_is_the_key_and_is_not_made_again(tmp_path, monkeypatch):
    made = {name: hidden_key(CATALOGUE, name, tmp_path) for name in CATALOGUE}
    assert made == {name: CATALOGUE.key(name, hidden=True) for name in CATALOGUE}
    monkeypatch.delattr(Catalogue, "key")
    assert made == {name: hidden_key(CATALOGUE, name, tmp_path) for name in CATALOGUE}


def test_a_change_in_an_exercise_that_is_needed_makes_a_new_key(tmp_path):
    hidden_key(CATALOGUE, "quadruple", tmp_path)
    triples = replace(CATALOGUE["double"], correct=["def double(x): return 3 * x"], mistakes=[])
    changed = Catalogue([*CATALOGUE.values(), triples])
    assert hidden_key(changed, "quadruple", tmp_path).cases[0].expected == {"value": 9}
    assert len(list(tmp_path.iterdir())) == 1


def test_a_store_that_is_damaged_or_cannot_be_written_only_costs_time(tmp_path):
    key = hidden_key(CATALOGUE, "double", tmp_path)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:50])
    assert hidden_key(CATALOGUE, "double", tmp_path) == key
    assert hidden_key(CATALOGUE, "double", file / "beneath") == key


def test_an_exercise_leaves_the_key_of_one_with_a_longer_name(tmp_path):
    (other := tmp_path / f"double-2-{'0' * 32}.json").touch()
    hidden_key(CATALOGUE, "double", tmp_path)
    assert other.exists()
