"""A corrected zip on Colab, with a stand-in for its requests."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from perckit.start import colab
from perclib.course.folder import write_files
from tests.corrected_lesson import is_corrected_with_the_work, work_on
from tests.tiny import REPOSITORY


@pytest.fixture
def install(monkeypatch, tmp_path):
    """Installs a bundle under an open notebook. Returns the files that are downloaded."""
    monkeypatch.chdir(tmp_path)

    def install(bundle, notebook):
        downloads = []
        stand_in = SimpleNamespace(
            blocking_request=lambda *_, **__: {"ipynb": json.loads(notebook.read_bytes())},
            download=lambda name: downloads.append(Path(name)),
        )
        for module in ("google.colab._message", "google.colab.files"):
            monkeypatch.setitem(sys.modules, module, stand_in)
        write_files(installed := tmp_path / f"runtime-{id(bundle)}", bundle)
        monkeypatch.setattr(colab, "INSTALLED", installed)
        colab.offer_correction()
        return downloads

    return install


@pytest.mark.parametrize("edition", ["first", "before_0_2"])
def test_a_merged_copy_is_downloaded_once(releases, install, tmp_path, capsys, edition):
    (original,) = (file for name, file in getattr(releases, edition).items() if ".ipynb" in name)
    (notebook := tmp_path / "Copy of distance.ipynb").write_bytes(original)
    work_on(notebook)
    assert install(releases.first, notebook) == []

    (corrected,) = install(releases.corrected, notebook)
    assert is_corrected_with_the_work(corrected)
    assert "Upload notebook" in capsys.readouterr().out
    assert install(releases.corrected, corrected) == []
    assert capsys.readouterr().out == ""
    assert install(releases.first, corrected) == []
    assert "older than your notebook" in capsys.readouterr().out


def test_the_zip_of_another_lesson_corrects_nothing(releases, install):
    assert install(releases.corrected, REPOSITORY / "release/02-pytorch/pytorch.ipynb") == []
