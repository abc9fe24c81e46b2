"""What always holds of credit from the code, tried on the lessons' right answers."""

import ast
import re
from dataclasses import replace
from functools import cache
from random import Random

import pytest

from perckit.checking.judging.verdict import Verdict
from perclib.credit.overlap import overlap
from perclib.grading.partial_credit import PartialCredit
from tests.lessons.stubs import GAP, catalogue, keys

NAMES = [name for name, key in keys().items() if key.decimals is None]
NON_ANSWERS = ["pass", "return 0", "return 1", "return None", "return ...", "print('to do')"]
WITH_INPUTS = [
    "return {first}",
    "return {sum}",
    "{first} = {first}",
    "return np.ones(len({first}))",
]


@cache
def measured(name, code):
    earlier = [catalogue()[need].right_answers[0] for need in keys()[name].needs]
    return overlap(keys()[name], code, catalogue()[name].right_answers, earlier=earlier)


def share(name, code, credit=PartialCredit()):  # noqa: B008
    return credit.award(Verdict(name, "wrong"), measured(name, code), 100)[0] / 100


def with_slip(code, place, chance):
    """With another operator, a term left out, or the whole of one statement left out."""
    tree = ast.parse(code)
    statement = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)][place]
    sums = [node for node in ast.walk(statement) if isinstance(node, ast.BinOp)]
    if not sums or chance.random() < 0.3:
        statement.value = ast.Constant(...)
    elif chance.random() < 0.5:
        chance.choice(sums).op = ast.Mod()
    else:
        chance.choice(sums).right = ast.Constant(7)
    return ast.unparse(tree)


@pytest.mark.parametrize("name", NAMES)
def test_one_more_slip_never_raises_a_mark(name):
    chance = Random(name)
    for code in catalogue()[name].right_answers * 3:
        statements = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.stmt)]
        places = [place for place, node in enumerate(statements) if getattr(node, "value", None)]
        shares = [share(name, code)]
        for place in chance.sample(places, min(4, len(places))):
            shares.append(share(name, code := with_slip(code, place, chance)))
        assert shares == sorted(shares, reverse=True), code


@pytest.mark.parametrize("name", NAMES)
def test_supplied_code_and_other_non_answers_earn_nothing(name):
    stub = keys()[name].stub
    heading = re.search(rf"def {name.split('.')[-1]}\((?:self, )?(.*)\)", stub)
    inputs = re.findall(r"(?:^|, )(\w+)", heading[1]) if heading else ["X"]
    bodies = [each.format(first=inputs[0], sum=" + ".join(inputs[:3])) for each in WITH_INPUTS]
    for body in (r"raise NotImplementedError()", *NON_ANSWERS, *bodies):
        assert share(name, GAP.sub(rf"\1{body}", stub)) == 0, body


@pytest.mark.parametrize("name", NAMES)
def test_a_wrong_answer_never_earns_full_marks(name):
    found = measured(name, catalogue()[name].right_answers[0])
    chance = Random(name)
    for _ in range(20):
        credit = PartialCredit(one_edit=chance.choice([0.999999, chance.random()]))
        points = chance.choice([0.01, 0.5, 1, 3, 100])
        assert credit.award(Verdict(name, "wrong", edits=1), found, points)[0] < points


@pytest.mark.parametrize("name", NAMES)
def test_names_comments_and_typos_hide_none_of_the_work(name):
    code = ast.unparse(ast.parse(catalogue()[name].right_answers[0]))
    renamed = re.sub(r"\b(s|m|label|guess|wrong|g)\b", r"my_\1", code)
    typos = [re.sub(pattern, "", code, count=1, flags=re.M) for pattern in (":$", r"\)$")]
    assert {share(name, each) for each in (code, f"# Mine\n{renamed}", *typos)} == {0.75}


def test_several_slips_earn_less_than_one():
    heading = "def weighted_sum(X, w, b):\n    "
    assert share("weighted_sum", f"{heading}print(X @ w + b)") == 0.75
    assert 0 < share("weighted_sum", f"{heading}s = X @ w +") < 0.5
    code = catalogue()["train"].right_answers[0]
    slips = [("w = w +", "w +"), ("b = b +", "b +"), ("if predict", "while predict")]
    shares = [share("train", code := code.replace(*slip)) for slip in slips]
    assert 0.75 == shares[0] > shares[1] > shares[2] > 0


def test_a_slip_that_splits_an_operation_in_two_adds_nothing():
    once = "def weighted_sum(X, w, b):\n    s = X * w\n    return s + X * w"
    right = ["def weighted_sum(X, w, b):\n    return abs(X * w) + np.sqrt(X * b) + w"]
    split = once.replace("+ X * w", "+ X * 7")
    before, after = (overlap(keys()["weighted_sum"], code, right) for code in (once, split))
    assert after.earned <= before.earned


def test_a_slip_in_a_running_total_cannot_stand_in_for_its_start():
    code = (
        "def evaluate(X, y, w, b):\n wrong = 1\n for x, label in zip(X, y):\n"
        "  if label < 0:\n   wrong += 1\n return wrong * len(y)"
    )
    assert share("evaluate", code.replace("+= 1", "+= 0")) <= share("evaluate", code)


def test_a_sign_reads_as_the_choice_that_it_makes():
    heading = "def predict(X, w, b):\n    return"
    assert share("predict", f"{heading} np.sign(weighted_sum(X, w, b))") == 0.75
    assert share("predict", f"{heading} weighted_sum(X, w, b)") < 0.5


@pytest.mark.parametrize("labels", ["np.sign({})", "np.where({} > 0, 1, 0)", "{}"])
def test_writing_out_an_earlier_exercise_earns_what_calling_it_does(labels):
    scores = ("weighted_sum(X, w, b)", "X @ w + b")
    answers = [f"def predict(X, w, b):\n    return {labels.format(each)}" for each in scores]
    assert len({share("predict", answer) for answer in answers}) == 1


def test_the_one_setting_scales_every_mark():
    half = "def margin(X, y, u):\n    scores = with_ones(X) @ u"
    shares = [share("margin", half, PartialCredit(one_edit=each)) for each in (0, 0.4, 0.8)]
    assert shares == [0, 0.2, 0.4]


def test_a_loop_reads_as_the_product_that_it_spells_out():
    loop = "def weighted_sum(X, w, b):\n t = 0\n for i in range(len(w)):\n  t += X[i] * w[i]\n"
    model = catalogue()["weighted_sum"].right_answers[:1]
    assert overlap(keys()["weighted_sum"], f"{loop} return t + b", model).quarters == 4


@pytest.mark.parametrize("line", ["X = X * X", "X = [X, X]", "X = weighted_sum(X, X, X)"])
def test_a_vast_answer_is_read_at_once_and_earns_little(line):
    code = "def weighted_sum(X, w, b):\n" + f"    {line}\n" * 300 + f"    return {'X + ' * 900}b"
    assert share("weighted_sum", code) < 0.25


def test_edits_that_would_write_the_answer_earn_nothing():
    found = measured("weighted_sum", "def weighted_sum(X, w, b):\n    return X + w")
    assert PartialCredit().award(Verdict("weighted_sum", "wrong", edits=2), found, 1)[0] == 0


@pytest.mark.parametrize(
    ("value", "quarters"), [("1", 0), ("t['a']", 0), ("t['a'] / t['c']", 3), ("t.a / t.b", 4)]
)
def test_a_cell_earns_for_what_it_works_out_and_not_for_storing_it(value, quarters):
    key = replace(keys()["margin"], defines=["t"], stub="")
    assert overlap(key, f"t['r'] = {value}", ["t['r'] = t['a'] / t['b']"]).quarters == quarters
