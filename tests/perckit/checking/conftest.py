import pytest


@pytest.fixture
def no_search(monkeypatch):
    """For tests of something else: a search that finds nothing takes seconds to say so."""
    monkeypatch.setattr("perckit.checking.tutor.find_repair", lambda *_, **__: None)
