"""An answer whose result depends on the version of torch is sent for review when it fails."""

import pytest

from perckit.checking.judge import Verdict
from perclib.gradebook.records import TestResult
from perclib.grading.running.versions import version_doubts


@pytest.mark.parametrize(
    ("answer", "mistake", "reviewed"),
    [
        ("loss = torch.clamp(-m, min=0)", "zero-slope-at-kink", True),
        ("loss = (-m).clamp_min(0)", "zero-slope-at-kink", True),
        ("loss = torch.relu(-m)  # or torch.clamp", "zero-slope-at-kink", False),
        ("loss = torch.clamp(1 - m, min=0)", "hinge-loss", False),
    ],
)
def test_only_a_clamp_that_never_leaves_zero_is_reviewed(answer, mistake, reviewed):
    verdict = Verdict("train", "wrong", passed=0, total=1, mistake=mistake)
    test = TestResult("pytorch", "test-train", "train", 0, 9, verdict, answer)
    assert bool(version_doubts(test)) == reviewed
