"""Explains Python's commonest errors, and an unfinished answer's, to a beginner."""

import re

from perckit.checking.running.observe import Observation

NOT_CALLED = "A function or method is named but not called. Look for missing round brackets."
# Tried in order, against "ClassName: message".
ADVICE = {
    r"^UnboundLocalError": "A variable is used before your function has given it a value. Set it "
    "before the loop, and do not give it the name of a function that you call.",
    r"^NameError": "Python does not know a name on that line. Check its spelling, whether it "
    "needs its library's name in front, and that the cell which defines it has been run.",
    r"^EOFError.*`input`": "Take your values from the function's parameters, and ask for none.",
    r"^RecursionError": "Your function calls itself without end. Did you mean to call another?",
    r"truth value of an array|Boolean value of Tensor": "`if`, `and`, `or`, `max` and `min` need "
    "one value at a time, and were given a whole array.",
    r"bitwise_xor|for \^": "In Python a power is written `**`. `^` means something else.",
    r"'(builtin_function_or_)?(function|method)'": NOT_CALLED,
    r"object is not callable": "Round brackets follow something that is not a function. Look for "
    "a missing `*`, brackets after `.shape` or `.T`, or a variable with a function's name.",
    r"NoneType": "Something on that line is `None`. Look for a function that has no "
    "`return`, or a variable that has not been given its value yet.",
    r"^AttributeError": "That value has no such attribute. Check the spelling, and print its "
    "`type`: lists, arrays and tensors each have their own methods.",
    r"positional argument|keyword argument": "A function was called with other arguments than it "
    "takes. Compare the call with that function's parameters, one by one.",
    r"values to unpack|cannot unpack": "The number of names left of `=`, or after `for`, differs "
    "from the number of values on offer.",
    r"dtype|scalar type|Cannot cast": "The numbers on that line are of kinds that do not mix. "
    "Print the `.dtype` of each.",
    r"leaf Variable|requires? grad": "Autograd is recording where it should not, or is not where "
    "it should. Print `.requires_grad` for each tensor on that line.",
    r"(?i)shape|size|dimension|broadcast|axis|index|indices|1D tensors": "The shapes on that line "
    "do not fit. Print the `.shape` of each thing on it, and compare with the exercise's "
    "description.",
}
OTHERWISE = "Read the error's message, then print each value that goes into that line."


def advice(error: str, message: str) -> str:
    found = (text for sign, text in ADVICE.items() if re.search(sign, f"{error}: {message}"))
    if error == "TypedIn":
        return "The result is typed in. Work it out with code, from the notebook's variables."
    return f"Your code stopped with an error. {next(found, OTHERWISE)}"


def advice_at_supplied_line(seen: Observation, stub: str) -> str:
    """For an error on a line that the student did not write."""
    given, message = "That line was given to you, and is right.", seen.get("message", "")
    unset = re.match(r"name '(\w+)' is not defined", message)
    if unset and unset[1] in re.findall(r"\w+", stub):
        return (
            f"{given} It needs `{unset[1]}`, which has no value. If that is yours to work out, "
            "keep it under that name, with `=`. If another cell makes it, run that cell."
        )
    return f"{advice(seen['error'], message)} {given} Look at what your own code hands to it."


def how_to_start(seen: Observation) -> str:
    """For a case that met a gap, where the answer should have been."""
    if seen.get("missing") == "":
        return "Nothing has been drawn yet. Write your answer in the exercise's cell, and run it."
    if "missing" in seen:
        return (
            f"`{seen['missing']}` is not defined yet. Write your answer in the exercise's cell, "
            "keeping that name, and run the cell."
        )
    if "error" in seen:
        place = f" ({seen['where']})" if "where" in seen else ""
        return (
            f"`raise NotImplementedError()` is still there{place}. Put your own code in its place, "
            "or if your code is finished, delete that line. Then run the cell, and check again."
        )
    return "Put your answer in place of the `...`, run that cell, then check again."
