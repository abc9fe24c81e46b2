"""The exercises of lesson 3: five methods of three classes, in torch."""

from . import grad, loss, predict, score, step

EXERCISES = [score.EXERCISE, predict.EXERCISE, loss.EXERCISE, grad.EXERCISE, step.EXERCISE]
