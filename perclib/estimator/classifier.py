"""The perceptron's scikit-learn interface: parameters, validation and prediction."""

from copy import deepcopy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite, check_random_state
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted, validate_data

from perclib.estimator.labels import Labels, encode, find_classes
from perclib.estimator.loop import Codes, Floats
from perclib.estimator.parameters import check_parameters
from perclib.estimator.training import Training, Weights


class PerceptronClassifier(ClassifierMixin, BaseEstimator):
    """The perceptron as a scikit-learn classifier, for two classes or many.

    From zero weights, each row with y·(x·w + b) <= 0 is a mistake, and adds eta·y·x to w and
    eta·y to b. With more than two classes, one perceptron learns each class against the rest.

    Parameters
    ----------
    n_epochs : int, default=10
        How many passes `fit` makes over the rows.
    eta : float, default=1.0
        The learning rate, above zero.
    shuffle : bool, default=True
        Whether each epoch visits the rows in a new random order. With False, the plain weights
        are those of scikit-learn's
        ``Perceptron(eta0=eta, max_iter=n_epochs, tol=None, shuffle=False)``.
    random_state : int, RandomState or None, default=0
        Seeds the shuffling.
    weights : {"plain", "pocket", "averaged"}, default="plain"
        Which weights to predict with: the last; of those after each update, the earliest with
        the fewest training rows at y·s <= 0; or the mean of those after every row visited. The
        pocket's cost grows with the square of the number of rows, so prefer "averaged" on large
        data.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted. Of two, the second plays +1.
    coef_ : ndarray of shape (1, n_features) for two classes, else (n_classes, n_features)
        The weights w.
    intercept_ : ndarray of shape (1,) for two classes, else (n_classes,)
        The bias b.
    mistakes_ : ndarray of shape (n_iter_,)
        The number of updates in each epoch, summed over the perceptrons.
    n_iter_ : int
        The epochs so far. Each call of `partial_fit` is one.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if X had names that are all strings.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["off", "off", "off", "on"]
    >>> model = PerceptronClassifier(shuffle=False).fit(X, y)
    >>> model.predict([[1, 1], [1, 0]]).tolist()
    ['on', 'off']
    >>> model.mistakes_
    array([2, 3, 3, 2, 2, 3, 2, 1, 0, 0])
    """

    _training: Training

    def __init__(
        self,
        n_epochs: int = 10,
        eta: float = 1.0,
        *,
        shuffle: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        weights: Weights = "plain",
    ) -> None:
        self.n_epochs = n_epochs
        self.eta = eta
        self.shuffle = shuffle
        self.random_state = random_state
        self.weights = weights

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from zero weights, for `n_epochs` epochs.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training rows. An array of float32 or float64 is not copied.
        y : array-like of shape (n_samples,)
            Their labels.

        Returns
        -------
        self
        """
        # A refused X may have other columns, so earlier weights must not outlive it.
        self.__dict__.pop("coef_", None)
        rows, labels = self._validate(X, y, reset=True)
        classes, codes = find_classes(labels)
        self._learn(self._start(rows, classes), rows, codes, self.n_epochs, earlier_mistakes=[])
        self.classes_ = classes
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Go on learning, for one epoch over these rows. A refused batch changes nothing.

        Averaging runs on across calls. The pocket is judged afresh on each call's rows.

        Parameters
        ----------
        X, y
            As for `fit`.
        classes : array-like of shape (n_classes,), default=None
            Every label that any call will bring. The first call needs it.

        Returns
        -------
        self
        """
        is_first = not self.__sklearn_is_fitted__()
        if is_first and classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit.")
        rows, labels = self._validate(X, y, reset=is_first)
        known = self.classes_ if classes is None else unique_labels(classes)
        training = self._start(rows, known) if is_first else self._resume(known)
        self._learn(training, rows, encode(labels, known), 1, [] if is_first else self.mistakes_)
        self.classes_ = known
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Score each row: X·w + b.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,) for two classes, else (n_samples, n_classes)
        """
        check_is_fitted(self)
        scores: Floats = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> Labels:
        """Label each row: the class with the top score or, of two, the second if the score is > 0.

        A score of exactly zero gives the first class, as everywhere in scikit-learn. The lessons'
        own `predict` gives it +1.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        scores = self.decision_function(X)
        codes = (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)
        return self.classes_.take(codes)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def _validate(self, X: ArrayLike, y: ArrayLike, *, reset: bool) -> tuple[Floats, Labels]:
        check_parameters(vars(self))
        # NaN or infinity in a row spoils its score, so the first epoch finds it without a pass
        # over X being spent on the search.
        rows, labels = validate_data(
            self, X, y, reset=reset, dtype=[np.float64, np.float32], ensure_all_finite=False
        )
        return rows, labels

    def _start(self, X: Floats, classes: Labels) -> Training:
        if len(classes) < 2:
            raise ValueError(
                f"The number of classes has to be greater than one; got {len(classes)} class"
            )
        seed = check_random_state(self.random_state).randint(np.iinfo(np.int32).max)
        return Training(X, len(classes), self.weights, seed)

    def _resume(self, classes: Labels) -> Training:
        if not np.array_equal(classes, self.classes_):
            raise ValueError(
                f"`classes={classes!r}` is not the same as on last call to partial_fit, "
                f"was: {self.classes_!r}"
            )
        if self.weights != self._training.weights:
            raise ValueError(
                f"Training began with weights={self._training.weights!r} and cannot go on with "
                f"weights={self.weights!r}. Call fit to start again."
            )
        return deepcopy(self._training)

    def _learn(
        self,
        training: Training,
        X: Floats,
        codes: Codes,
        n_epochs: int,
        earlier_mistakes: ArrayLike,
    ) -> None:
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                mistakes = training.run(X, codes, n_epochs, float(self.eta), self.shuffle)
        except FloatingPointError:
            mistakes = None
        if mistakes is None:
            assert_all_finite(X, input_name="X", estimator_name=type(self).__name__)
            raise ValueError(
                f"Floating-point overflow: the scores grew too large for {training.w.dtype}. "
                "Scale X, with StandardScaler for example, or lower eta."
            )
        self._training = training
        self.coef_, self.intercept_ = training.coef_and_intercept()
        self.mistakes_ = np.append(np.asarray(earlier_mistakes, dtype=np.intp), mistakes)
        self.n_iter_ = len(self.mistakes_)
