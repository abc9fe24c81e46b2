import doctest
import re

import pytest

from tests.tiny import REPOSITORY, code_blocks


def test_the_readmes_library_example_holds():
    (example,) = code_blocks("README.md", "pycon")
    results = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(example, {}, "README.md", None, 0)
    )
    assert results.attempted > results.failed == 0


def test_the_readme_shows_what_a_check_really_says(capsys, monkeypatch):
    monkeypatch.chdir(REPOSITORY / "release" / "01-perceptron")
    cell = (
        "import numpy as np, perckit\n"
        "def predict(X, w, b): return np.sign(X @ w + b)\n"
        "perckit.check('predict')"
    )
    with pytest.raises(AssertionError):
        exec(cell, {})
    assert [capsys.readouterr().out.rstrip()] == code_blocks("README.md", "text")


def test_every_link_leads_to_a_file():
    links = [
        (page.parent / target, page.name)
        for page in [REPOSITORY / "README.md", *REPOSITORY.glob("docs/**/*.md")]
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [link for link in links if not link[0].exists()] == []
