"""An answer is a whole class, so these put a method's body into a class that is otherwise right."""

from textwrap import dedent, indent

SETUP = "import numpy as np\nimport torch"
DRAW = "if self.w is None:\n    self.w = torch.rand(X.shape[1])"
SCORE = "return X @ self.w"
PREDICT = "return torch.where(self.score(X) >= 0, 1.0, -1.0)"
LOSS = "return (y * self.score(X) <= 0).float().mean()"
GRAD = "wrong = y * self.score(X) <= 0\nreturn y[wrong] @ X[wrong]"


def linear_model(*, draw: str = DRAW, score: str = SCORE, predict: str = PREDICT) -> str:
    return "\n\n".join(
        [
            "class LinearModel:",
            _method("__init__(self)", "self.w = None"),
            _method("score(self, X)", draw, score),
            _method("predict(self, X)", predict),
        ]
    )


def perceptron(*, loss: str = LOSS, grad: str = GRAD) -> str:
    return "\n\n".join(
        [
            "class Perceptron(LinearModel):",
            _method("loss(self, X, y)", loss),
            _method("grad(self, X, y)", grad),
        ]
    )


def optimizer(*step: str) -> str:
    return "\n\n".join(
        [
            "class PerceptronOptimizer:",
            _method("__init__(self, model, alpha)", "self.model = model", "self.alpha = alpha"),
            _method("step(self, X, y, k=None)", *step),
        ]
    )


def _method(signature: str, *parts: str) -> str:
    body = "\n".join(dedent(part).strip() for part in parts)
    return indent(f"def {signature}:\n{indent(body, '    ')}", "    ")
