"""Questions whose check only confirms that an answer was given, so that guessing does not pay."""

from typing import Any

NOTED = "The check does not say whether it is right. It is marked after you hand in."


def chosen(value: Any, in_any_order: bool = False) -> Any:
    """The answer, whatever its letter case and spaces."""
    if isinstance(value, dict) and "set" in value:
        value = value["set"]
    if not isinstance(value, list):
        return " ".join(value.split()).casefold() if isinstance(value, str) else value
    choices = [chosen(each) for each in value]
    choices = sorted(choices, key=repr) if in_any_order else choices
    return choices[0] if len(choices) == 1 else choices


def is_given(value: Any, choices: list[Any]) -> bool:
    answers = answer if isinstance(answer := chosen(value), list) else [answer]
    allowed = [chosen(choice) for choice in choices]
    return answer not in ("", []) and all(each in allowed for each in answers if allowed)


def how_to_answer(choices: str) -> str:
    return "Give an answer." if choices == "[]" else f"Choose from `{choices[1:-1]}`."
