from tests.grading.running.conftest import course, runner

__all__ = ["course", "runner"]
