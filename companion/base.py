"""What all estimators share: settings, input rules, and predictions from scores."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from .checks import check_array, check_finite, check_integer, check_labels
from .columns import row_slices
from .functions import Array, softmax

SomeEstimator = TypeVar("SomeEstimator", bound="Estimator")
SomeClassifier = TypeVar("SomeClassifier", bound="Classifier")


class NotFittedError(ValueError, AttributeError):
    """A model was used before `fit`."""


class TrainingWarning(UserWarning):
    """A fit ended without having learnt what it should."""


@contextmanager
def progress(
    verbose: bool, total: int | None, quantity: str = "loss"
) -> Iterator[Callable[[float], None] | None]:
    """Yield an optimiser's `callback`, which advances a tqdm bar if `verbose`."""
    if not verbose:
        yield None
        return
    from tqdm import tqdm

    with tqdm(total=total) as bar:

        def advance(value: float) -> None:
            bar.set_postfix({quantity: f"{value:.4g}"}, refresh=False)
            bar.update()

        yield advance


def make_generator(random_state: Any) -> np.random.Generator:
    """Return the generator for a seed, a NumPy generator or None (fresh entropy)."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        check_integer(random_state, "random_state", minimum=0)
    return np.random.default_rng(random_state)


class Estimator:
    """A model that follows scikit-learn's conventions.

    The arguments of ``__init__`` are its settings and are stored untouched.
    What `fit` learns goes in attributes whose names end with an underscore.
    """

    #: Examples scored at a time: this bounds memory and keeps the work in cache.
    _chunk_size = 1024

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        parameters = inspect.signature(cls).parameters
        return {name: parameter.default for name, parameter in parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings by name. `deep` is for scikit-learn and has no effect."""
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self: SomeEstimator, **settings: Any) -> SomeEstimator:
        """Change settings by name, for the next `fit`, and return the model."""
        known = self._defaults()
        if unknown := sorted(settings.keys() - known.keys()):
            raise ValueError(
                f"{type(self).__name__} has no setting {unknown[0]!r}; "
                f"choose from {', '.join(known)}."
            )
        vars(self).update(settings)
        return self

    def __repr__(self) -> str:
        changed = [
            f"{name}={getattr(self, name)!r}"
            for name, default in self._defaults().items()
            if repr(getattr(self, name)) != repr(default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        return Tags(
            estimator_type=None,
            target_tags=TargetTags(required=False),
            input_tags=InputTags(three_d_array=True),
        )

    @contextmanager
    def _fitting(self, X: Any) -> Iterator[Array]:
        """Start afresh and yield checked data; a failed fit restores the model."""
        data = check_array(X, finite=False)
        self._check_values(data)
        before = dict(vars(self))
        for name in before:
            if name.endswith("_"):
                delattr(self, name)
        self.input_shape_ = data.shape[1:]
        self.n_features_in_ = data[0].size
        if names := _column_names(X):
            self.feature_names_in_ = np.array(names, dtype=object)
        try:
            yield data
        except BaseException:
            self.__dict__ = before
            raise

    def _check_values(self, X: Array, name: str = "X") -> None:
        """Refuse values that the model cannot take."""
        check_finite(X, name)

    def _check_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError(
                f"This {type(self).__name__} is not fitted yet; call fit first."
            )

    def _check_input(self, X: Any, name: str = "X") -> Array:
        """Return new data laid out like the training data; its values are unchecked."""
        self._check_fitted()
        data = check_array(X, name, finite=False)
        names, fitted = _column_names(X), list(getattr(self, "feature_names_in_", []))
        if names and fitted and names != fitted:
            raise ValueError(
                f"The columns of {name} differ from those seen in fit, or their order "
                f"does; pass {name}[model.feature_names_in_]."
            )
        found, expected = data.shape[1:], self.input_shape_
        if found != expected:
            raise ValueError(
                f"{name} has {'×'.join(map(str, found))} features, but "
                f"{type(self).__name__} is expecting {'×'.join(map(str, expected))} "
                "features as input. Pass a batch of examples laid out as in fit."
            )
        return data

    def _in_chunks(
        self, function: Callable[[Array], Array], X: Any, name: str = "X"
    ) -> Array:
        """Check new data, and apply `function` to it a few rows at a time."""
        data = self._check_input(X, name)
        results = []
        for rows in row_slices(len(data), self._chunk_size):
            chunk = data[rows]
            self._check_values(chunk, name)
            results.append(function(chunk))
        return np.concatenate(results)


class Classifier(Estimator):
    """A model that gives each class a score, and probabilities by softmax.

    A subclass provides `_fit` and `_scores`.
    """

    def _fit(self, X: Array, labels: Array) -> float | None:
        """Learn from labels 0 to K - 1; return the final cross-entropy, if known."""
        raise NotImplementedError

    def _scores(self, X: Array) -> Array:
        """Return scores of shape (T, K), or (T, 1) with class 0's pinned at zero."""
        raise NotImplementedError

    def fit(self: SomeClassifier, X: Any, y: Any) -> SomeClassifier:
        """Learn from labelled examples, forgetting any earlier fit.

        Parameters
        ----------
        X : array-like of shape (T, D) or (T, M, N)
            float32 is computed in float32, and anything else in float64.
        y : array-like of shape (T,)
            Whole numbers, strings or booleans, of at least two classes.

        Returns
        -------
        self
        """
        with self._fitting(X) as data:
            self.classes_, labels, counts = np.unique(
                check_labels(y, len(data)), return_inverse=True, return_counts=True
            )
            if len(self.classes_) < 2:
                raise ValueError(
                    f"y holds one class only ({self.classes_[0]}); "
                    "a classifier needs examples of at least two."
                )
            loss = self._fit(data, labels)
            if loss is not None:
                _check_learnt(loss, counts / len(labels))
        return self

    def decision_function(self, X: Any) -> Array:
        """Return scores of shape (T, K), or log-odds of shape (T,) for two classes."""
        scores = self._in_chunks(self._scores, X)
        if scores.shape[1] == 2:
            return scores[:, 1] - scores[:, 0]
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_proba(self, X: Any) -> Array:
        """Return probabilities of shape (T, K), in the order of `classes_`."""
        scores = self.decision_function(X)
        if scores.ndim == 1:
            scores = np.stack([np.zeros_like(scores), scores]).T
        return softmax(scores)

    def predict(self, X: Any) -> Array:
        """Return the most probable label of each example, with shape (T,)."""
        scores = self.decision_function(X)
        best = (scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any) -> float:
        """Return the accuracy: the fraction of examples labelled as in `y`."""
        predicted = self.predict(X)
        labels = check_labels(y, len(predicted))
        if (labels.dtype.kind == "U") != (predicted.dtype.kind == "U"):
            raise ValueError(
                f"y holds labels like {labels[0].item()!r}, but the model was fitted "
                f"on labels like {self.classes_[0].item()!r}; use one type for both."
            )
        return float(np.mean(predicted == labels))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"
        tags.classifier_tags = ClassifierTags()
        tags.target_tags.required = True
        return tags


def _column_names(X: Any) -> list[str]:
    """Return a DataFrame's column names, if they are all text."""
    names = list(getattr(X, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []


def _check_learnt(loss: float, frequencies: Array) -> None:
    """Compare a training loss with that of guessing from class frequencies."""
    if not np.isfinite(loss):
        raise FloatingPointError(
            f"Training diverged: the loss is {loss}. Lower the learning rate."
        )
    guessing = -float(frequencies @ np.log(frequencies))
    if loss > 0.99 * guessing:
        warnings.warn(
            f"The model has learnt almost nothing: its training loss is {loss:.4f}, "
            f"and ignoring X gives {guessing:.4f}. Try a smaller alpha, another "
            "learning rate or a richer model, and check that X and y belong together.",
            TrainingWarning,
            stacklevel=3,
        )
