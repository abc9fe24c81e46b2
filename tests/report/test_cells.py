import json
import re
from base64 import b64encode

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from traitlets.config import Config

from perclib.course.regions import read_cells
from perclib.report.formulas import formula_html
from perclib.report.instructor_notebook import InstructorNotebook
from perclib.report.output_filter import QUOTES_A_SECRET, OutputFilter
from perclib.report.outputs import output_text, outputs_html
from perclib.report.prose import LONGEST_TEXT, instructor_html, student_html
from tests.tiny import REPOSITORY

PNG = b"\x89PNG\r\n"
PNG_URL = f"data:image/png;base64,{b64encode(PNG).decode()}"
HIDDEN = "assert f(1)\n### BEGIN HIDDEN TESTS\nk = 7\nassert f(k) == 343\n### END HIDDEN TESTS"
MODEL = "def f(x):\n    ### BEGIN SOLUTION\n    return x * x * x\n    ### END SOLUTION"


def parsed(html):
    return BeautifulSoup(html, "html.parser")


def cell(source, kind="code", outputs=(), **flags):
    metadata = {"nbgrader": flags} if flags else {}
    return {"cell_type": kind, "source": source, "metadata": metadata, "outputs": list(outputs)}


def printed(text):
    return {"output_type": "stream", "text": text}


def displayed(data):
    return {"output_type": "display_data", "data": data}


def error(*traceback):
    return {"output_type": "error", "ename": "KeyError", "evalue": "7", "traceback": traceback}


@pytest.fixture
def original(tmp_path):
    def write(*cells, config=None):
        path = tmp_path / "lesson.ipynb"
        path.write_text(json.dumps({"cells": cells}))
        return InstructorNotebook(path, Config(config or {}))

    return write


@pytest.fixture
def shown(original):
    """What a student reads below a cell, in a lesson with a model answer and a hidden test."""
    lesson = original(cell(MODEL, solution=True, grade_id="f"), cell(HIDDEN, grade_id="test"))
    return lambda one: [output_text(output) for output in OutputFilter(lesson, [one]).outputs(one)]


@pytest.mark.parametrize(
    ("markdown", "element"),
    [
        (r"so $\frac{1}{2}$ it is", "math[display=inline] mfrac"),
        ("$$\nx_1 * y_1 * z\n$$", "math[display=block] msub"),
        ("a line\n$$x^2$$\nand another", "math[display=block] msup"),
        ("\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}", "math mtr + mtr"),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", "math mtr + mtr"),
        ("| a |\n|---|\n| $x^2$ |", "td math msup"),
    ],
)
def test_formulas_are_typeset(markdown, element):
    assert parsed(student_html(markdown)).select_one(element)
    assert parsed(instructor_html(markdown, lambda _: None)).select_one(element)


@pytest.mark.parametrize(
    ("tex", "text"),
    [(r"\mathbf{w0} \boldsymbol\theta \mathbb R", "𝐰𝟎𝜽ℝ"), (r"\arg\max a<b", "argmaxa<b")],
)
def test_letters_and_operators_come_out_as_tex_has_them(tex, text):
    assert parsed(formula_html(tex, block=False)).get_text() == text


@pytest.mark.parametrize(
    "tex", ["x^", r"\left( <b>", "{" * 1500 + "}" * 1500, r"\def\a{\a\a}\a", "x+" * 5000]
)
def test_a_formula_that_cannot_be_typeset_is_shown_as_typed(tex):
    assert parsed(formula_html(tex, block=False)).select_one("code").text == tex


@pytest.mark.parametrize("path", sorted(REPOSITORY.glob("source/*/*.ipynb")), ids=lambda p: p.stem)
def test_every_formula_of_a_lesson_is_typeset(path):
    prose = [each["source"] for each in read_cells(path) if each["cell_type"] == "markdown"]
    page = parsed("".join(instructor_html(text, lambda _: None) for text in prose))
    assert page("math")
    # A formula that fails is shown as code, and an unknown command as its name.
    assert re.findall(r".*(?:\$|\\[A-Za-z]{2}|[_^]\{).*", page.get_text()) == []


PIECES = [
    *("<script>", "</script>", "<img src=x onerror=y>", "<a href='javascript:x'>", "<!--", '"'),
    *("$", "$$", r"\text{", r"\href{javascript:x}{", r"\style{top:0}{", r"\hspace{", "{", "}"),
    *("[a](", "![a](", "http://far/x.png", "<http://far>", ")", "[a]: ", "```", "`", "\n", "\n\n"),
    *("&lt;b&gt;", "&#x3c;b&#x3e;", r"\begin{align}", r"\end{align}", "\ud800", "x", " "),
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_markdown_of_a_students_makes_a_link_a_script_or_a_request(markdown):
    html = student_html(markdown)
    html.encode()
    for element in parsed(html).find_all():
        assert element.name in ("p", "pre", "code", "br") or element.name.startswith("m")
        assert not {"href", "src", "style", "onerror"} & element.attrs.keys()


def test_all_that_a_student_typed_is_shown():
    typed = "[hidden]: http://far 'words' \n\n<!-- aside --> [a](http://far) ![b](http://far/b.png)"
    assert parsed(student_html(typed)).get_text().split() == typed.split()


def test_the_instructors_tags_work_but_a_students_copy_with_one_change_is_text(original, tmp_path):
    text = "<details>More</details><script>x</script>"
    lesson = original(cell(text, "markdown"))
    theirs, changed = (
        parsed(lesson.html(cell(source, "markdown"), tmp_path)) for source in (text, text + "!")
    )
    assert [element.name for element in theirs.find_all()] == ["details"]
    assert changed.get_text().strip() == text + "!"


def test_pictures_at_hand_are_embedded_and_no_others(original, tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    (folder / "my plot.png").write_bytes(PNG)
    (tmp_path / "outside.png").write_bytes(PNG)
    (folder / "link.png").symlink_to(tmp_path / "outside.png")
    lesson = original(cell('<img src="outside.png"><img src="//far/a.png">', "markdown"))

    def pictures(text):
        answer = cell(text, "markdown") | {"attachments": {"a": {"image/png": PNG_URL[22:]}}}
        return [image.get("src") for image in parsed(lesson.html(answer, folder))("img")]

    for address in ("my%20plot.png", "attachment:a", PNG_URL):
        assert pictures(f"![]({address})") == [PNG_URL]
    for address in (
        "../outside.png",
        "link.png",
        "//far/a.png",
        "attachment:b",
        "a" * 999 + ".png",
    ):
        assert pictures(f"![]({address})") == []
    assert pictures('<img src="outside.png"><img src="//far/a.png">') == [PNG_URL, None]


def test_rich_outputs_fall_back_on_their_text_or_their_source():
    outputs = [
        displayed({"text/html": "<table>", "text/plain": "a  b"}),
        displayed({"text/html": "<b>", "text/plain": "<IPython.core.display.HTML object>"}),
        printed("\x1b[31mred\x1b[0m"),
    ]
    assert [pre.text for pre in parsed(outputs_html(outputs))("pre")] == ["a  b", "<b>", "red"]


def test_a_flood_of_output_is_cut_and_says_so():
    html = outputs_html([printed("x" * (LONGEST_TEXT + 1234))])
    assert "1,234 more characters are not shown" in html
    assert len(html) < LONGEST_TEXT + 100


def test_regions_are_removed_by_the_courses_own_delimiters(original):
    config = {"ClearHiddenTests": {"begin_test_delimeter": "HIDE", "end_test_delimeter": "SHOW"}}
    assert original(config=config).public(cell("a\n# HIDE\nb\n# SHOW\nc\n# HIDE\nd")) == "a\nc"


def test_a_traceback_from_a_test_never_shows_the_lines_around_it(shown):
    frame = "----> \x1b[32m1\x1b[0m assert f(1)\n      2 ### BEGIN HIDDEN TESTS\n      3 k = 7"
    test = cell(HIDDEN, outputs=[printed("7"), error(frame)], grade_id="test")
    assert shown(test) == ["This line of the test failed:\n    assert f(1)\nKeyError: 7"]


def test_a_hidden_failure_gives_only_the_kind_of_error(shown):
    outputs = [error("----> 4 assert f(k) == 343", "----> 1 def f(x):")]
    # The source says that the test has a hidden part, even if the graded copy does not.
    for source in (HIDDEN, "assert f(1)"):
        assert shown(cell(source, outputs=outputs, grade_id="test")) == [
            "A hidden test stopped with KeyError. Hidden tests are not shown."
        ]


def test_another_cells_output_is_withheld_if_it_quotes_a_secret(shown):
    outputs = [
        printed(repr([HIDDEN])),
        error("3 \x1b[1massert\x1b[0m f(k) == 343"),
        displayed({"text/markdown": "return x * x * x"}),
        printed("my own words"),
    ]
    assert shown(cell("print(In)", outputs=outputs)) == [
        QUOTES_A_SECRET,
        f"KeyError {QUOTES_A_SECRET}",
        QUOTES_A_SECRET,
        "my own words",
    ]


def test_a_students_own_line_is_no_secret_though_the_model_answer_has_it_too(shown):
    own = cell("def f(x):\n    return x * x * x", outputs=[error("--> 2 return x * x * x")])
    assert shown(own) == ["--> 2 return x * x * x"]
