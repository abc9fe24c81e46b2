from tests.lms.conftest import blank_course, course, hand_in

__all__ = ["blank_course", "course", "hand_in"]
