from tests.lessons.conftest import search_by_steps_alone

__all__ = ["search_by_steps_alone"]
