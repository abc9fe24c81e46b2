"""Slips with classes, which can be made in any of the methods that call `score`."""

from collections.abc import Callable

from perclib.exercises import Mistake


def calling_score(answer: Callable[[str], str], body: str) -> list[Mistake]:
    """The ways to misspell `self.score(X)` in `body`, which `answer` makes into a class."""

    def spelt(call: str) -> str:
        return answer(body.replace("self.score(X)", call))

    return [
        Mistake(
            "self-left-out",
            "Python looked for a plain function called `score`, and there is none. A method "
            "belongs to an object: which name stands for that object inside the class?",
            spelt("score(X)"),
        ),
        Mistake(
            "self-passed-twice",
            "A method was given one argument too many. When you call a method through an object, "
            "Python passes that object as `self` for you.",
            spelt("self.score(self, X)"),
        ),
        Mistake(
            "called-on-the-class",
            "A call of `score` is short of an argument. It needs the rows, and it must be called "
            "on this model, which has the weights, and not on the class.",
            spelt("LinearModel.score(X)"),
        ),
        Mistake(
            "method-not-called",
            "You are calculating with a method itself and not with its result. A method runs "
            "only when brackets, and its arguments, follow its name.",
            spelt("self.score"),
        ),
    ]
