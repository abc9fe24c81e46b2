import pytest


@pytest.fixture(autouse=True)
def search_by_steps_alone(monkeypatch):
    """As in the grader, so that what a check finds does not depend on the machine's speed."""
    monkeypatch.setattr("perckit.checking.tutor.SECONDS_TO_SEARCH", 60)
