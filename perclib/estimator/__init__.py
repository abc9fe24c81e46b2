"""A perceptron for data of your own, as a scikit-learn classifier."""

from perclib.estimator.classifier import PerceptronClassifier

__all__ = ["PerceptronClassifier"]
