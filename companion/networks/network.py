"""A list of layers, with back-propagation and training."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import optimize
from ..base import make_generator, progress
from ..checks import (
    as_floats,
    check_array,
    check_choice,
    check_finite,
    check_integer,
    check_labels,
    check_number,
)
from ..columns import row_slices
from ..functions import Array, cross_entropy
from ..layers import Backward, Layer, affine
from .rescaling import Rescaled

#: A layer alone, or a tuple of a layer and its initial weights.
Step = Layer | tuple


@dataclass
class Parameter:
    """An array of weights, and how training treats it.

    Attributes
    ----------
    value : ndarray
    centre : ndarray, optional
        The ridge is ½α‖value - centre‖². A vector is a bias and has no ridge.
    nonnegative : bool
        Whether to keep every entry at zero or above, by projection.
    mu : float
        The strength of the soft penalty μ Σ min(value, 0)².
    rate : float
        Adam's learning rate is multiplied by this.
    """

    value: Array
    centre: Array | None = None
    nonnegative: bool = False
    mu: float = 0.0
    rate: float = 1.0

    def penalty(self, alpha: float) -> float:
        """Return what these weights add to the objective."""
        offset, total = self._offset(), 0.0
        if self.value.ndim > 1:
            total += alpha / 2 * float(np.vdot(offset, offset))
        if self.mu:
            total += self.mu * float(np.square(np.minimum(self.value, 0)).sum())
        return total

    def add_penalty_gradient(self, gradient: Array, alpha: float, out: Array) -> None:
        """Write in `out` the sum of `gradient` and the gradient of `penalty`."""
        if self.value.ndim > 1:
            np.multiply(self._offset(), alpha, out=out)
            out += gradient
        else:
            out[...] = gradient
        if self.mu:
            out += 2 * self.mu * np.minimum(self.value, 0)

    def _offset(self) -> Array:
        return self.value if self.centre is None else self.value - self.centre


class Network:
    r"""Layers applied in turn, the last of which gives class scores.

    Training minimises :math:`J = \mathcal{L} + \alpha\Omega`, the mean
    cross-entropy plus a ridge on the weights; see :ref:`ch-networks`. A network
    takes its inputs as they are, and labels from 0 to K - 1. To rescale inputs and
    accept any labels, wrap it in a `NetworkClassifier`.

    Parameters
    ----------
    steps : sequence
        Each is a layer, or a tuple ``(layer, *weights)``. A weight is an array or a
        `Parameter`, and is copied.

    Attributes
    ----------
    layers : list of callable
    parameters : list of list of Parameter
        Those of each layer.
    history : list of float
        J during each epoch, or after each L-BFGS step, of the latest `fit`.

    Examples
    --------
    >>> from companion.layers import affine, relu
    >>> W, U, d = [[1.0, -1.0], [-1.0, 1.0]], [[2.0, 2.0]], [-1.0]
    >>> xor = Network([(affine, W), relu, (affine, U, d)])
    >>> xor.predict([[0, 0], [0, 1], [1, 0], [1, 1]])
    array([0, 1, 1, 0])
    """

    def __init__(self, steps: Sequence[Step]) -> None:
        tuples = [step if isinstance(step, tuple) else (step,) for step in steps]
        if not tuples or not all(step and callable(step[0]) for step in tuples):
            raise TypeError("steps must be layers or tuples (layer, *weights).")
        self.layers: list[Layer] = [step[0] for step in tuples]
        self.parameters = [list(map(_new_parameter, step[1:])) for step in tuples]
        self.history: list[float] = []

    def __repr__(self) -> str:
        steps = [
            getattr(layer, "func", layer).__name__
            + "".join(str(list(p.value.shape)) for p in parameters)
            for layer, parameters in zip(self.layers, self.parameters, strict=True)
        ]
        return f"Network({' -> '.join(steps)})"

    @property
    def steps(self) -> list[tuple]:
        """Tuples ``(layer, *parameters)``, from which to build a variant."""
        pairs = zip(self.layers, self.parameters, strict=True)
        return [(layer, *parameters) for layer, parameters in pairs]

    @property
    def weights(self) -> list[Array]:
        """Every weight array, first layer first. They may be changed in place."""
        return [parameter.value for parameter in self._all_parameters()]

    @property
    def n_parameters(self) -> int:
        """The number of weights, biases included."""
        return sum(array.size for array in self.weights)

    def forward(self, x: Array) -> Iterator[tuple[Array, Backward]]:
        """Yield each layer's output and backward rule, for x of shape (T, D)."""
        for depth, layer in enumerate(self.layers):
            weights = [parameter.value for parameter in self.parameters[depth]]
            if depth == 0 and layer is affine:
                x, backward = affine(x, *weights, input_gradient=False)
            else:
                x, backward = layer(x, *weights)
            yield x, backward

    def backpropagate(self, X: Array, labels: Array) -> tuple[float, list[Array]]:
        """Return the mean cross-entropy of one batch, and its gradients."""
        outputs, rules = zip(*self.forward(X), strict=True)
        loss, delta = cross_entropy(np.asfortranarray(outputs[-1]), labels)
        gradients: list[Array] = []
        for backward in reversed(rules):
            delta, *own = backward(delta)
            gradients = own + gradients
        return loss, gradients

    def outputs(self, X: Any) -> list[Array]:
        """Return the output of each layer; the last holds the scores."""
        return [output for output, _ in self.forward(self._check_inputs(X)[:])]

    def scores(self, X: Any) -> Array:
        """Return scores of shape (T, K), or (T, 1) with class 0's pinned at zero."""
        return self._scores(self._check_inputs(X))

    def predict(self, X: Any) -> Array:
        """Return the class of highest score for each example, counted from zero."""
        z = self.scores(X)
        return z.argmax(axis=1) if z.shape[1] > 1 else (z[:, 0] > 0).astype(int)

    def score(self, X: Any, labels: Any) -> float:
        """Return the accuracy."""
        X, labels = self._check_examples(X, labels)
        return float(np.mean(self.predict(X) == labels))

    def penalty(self, alpha: float) -> float:
        """Return what the objective adds to the cross-entropy."""
        return sum(parameter.penalty(alpha) for parameter in self._all_parameters())

    def objective(
        self, X: Any, labels: Any, alpha: float = 0.0
    ) -> tuple[float, list[Array]]:
        """Return J and its gradients, which are ordered and shaped like `weights`."""
        X, labels = self._check_examples(X, labels)
        value, gradient = self._objective(X, labels, check_number(alpha, "alpha"))
        return value, optimize.unpack(gradient, self.weights)

    def gradient_error(self, X: Any, labels: Any, alpha: float = 0.0) -> float:
        """Compare the gradient of J with finite differences: about 1e-8 if right."""
        X, labels = self._check_examples(X, labels)
        twin = Network(self.steps)
        with twin._packed(np.float64) as theta:

            def objective(point: Array) -> tuple[float, Array]:
                theta[:] = point
                return twin._objective(X[:].astype(np.float64), labels, alpha)

            return optimize.gradient_error(objective, theta.copy())

    def fit(
        self,
        X: Any,
        labels: Any,
        *,
        alpha: float = 1e-4,
        solver: str = "adam",
        learning_rate: float = 0.01,
        batch_size: int = 128,
        n_epochs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> "Network":
        """Train from the present weights, and return the network.

        Parameters
        ----------
        X : array-like of shape (T, D) or (T, M, N)
            Best centred, with values of order one. The weights take its precision.
        labels : array-like of shape (T,)
            Classes, counted from zero.
        alpha, solver, learning_rate, batch_size, n_epochs, random_state, verbose
            As in `NetworkClassifier`.
        """
        X, labels = self._check_examples(X, labels)
        alpha = check_number(alpha, "alpha")
        check_choice(solver, "solver", ["adam", "lbfgs"])
        learning_rate = check_number(learning_rate, "learning_rate", positive=True)
        batch_size = check_integer(batch_size, "batch_size")
        if n_epochs is not None:
            n_epochs = check_integer(n_epochs, "n_epochs")
        elif solver == "adam":
            n_epochs = optimize.count_epochs(len(X), batch_size, min_epochs=20)
        else:
            n_epochs = 500
        rng = make_generator(random_state)

        # An overflow ends in a loss that is not finite, which the optimisers report.
        with (
            self._packed(X.dtype) as theta,
            progress(verbose, n_epochs, "J") as advance,
            np.errstate(over="ignore", invalid="ignore"),
        ):
            self._project()
            if solver == "adam":
                settings = learning_rate, batch_size, n_epochs, rng
                self._adam(theta, X, labels, alpha, *settings, advance)
            else:
                self._lbfgs(theta, X, labels, alpha, n_epochs, advance)
        return self

    def _adam(
        self,
        theta: Array,
        X: Array,
        labels: Array,
        alpha: float,
        learning_rate: float,
        batch_size: int,
        n_epochs: int,
        rng: np.random.Generator,
        advance: Any,
    ) -> None:
        parameters, total = self._all_parameters(), np.empty_like(theta)
        views = optimize.unpack(total, self.weights)

        def objective(batch: Array) -> tuple[float, Array]:
            loss, gradients = self.backpropagate(X[batch], labels[batch])
            for p, gradient, view in zip(parameters, gradients, views, strict=True):
                p.add_penalty_gradient(gradient, alpha, out=view)
            return loss, total

        def record(loss: float) -> None:
            self.history.append(loss + self.penalty(alpha))
            if advance:
                advance(self.history[-1])

        self.history = []
        rates = optimize.pack([np.full_like(p.value, p.rate) for p in parameters])
        optimize.adam(
            objective,
            theta,
            len(X),
            learning_rate=learning_rate * rates,
            batch_size=batch_size,
            n_epochs=n_epochs,
            rng=rng,
            project=self._project if any(p.nonnegative for p in parameters) else None,
            callback=record,
        )

    def _lbfgs(
        self,
        theta: Array,
        X: Array,
        labels: Array,
        alpha: float,
        max_steps: int,
        advance: Any,
    ) -> None:
        def objective(point: Array) -> tuple[float, Array]:
            theta[:] = point
            return self._objective(X, labels, alpha)

        bounded = optimize.pack(
            [np.full(p.value.size, p.nonnegative) for p in self._all_parameters()]
        )
        lower = np.where(bounded, 0, -np.inf).astype(theta.dtype)
        solution = optimize.lbfgs(
            objective,
            theta.copy(),
            max_steps=max_steps,
            lower=lower if bounded.any() else None,
            callback=advance,
        )
        theta[:], self.history = solution.theta, solution.history

    def _objective(self, X: Array, labels: Array, alpha: float) -> tuple[float, Array]:
        value, gradient = self.penalty(alpha), 0 * optimize.pack(self.weights)
        for rows in self._chunks(len(X)):
            loss, gradients = self.backpropagate(X[rows], labels[rows])
            share = len(labels[rows]) / len(labels)
            value += share * loss
            gradient += share * optimize.pack(gradients)
        views = optimize.unpack(gradient, self.weights)
        for parameter, view in zip(self._all_parameters(), views, strict=True):
            parameter.add_penalty_gradient(view.copy(), alpha, out=view)
        return value, gradient

    def _scores(self, X: Array) -> Array:
        scores = []
        for rows in self._chunks(len(X)):
            outputs = (output for output, _ in self.forward(X[rows]))
            # A bad input spoils the first layer's output, which is quicker to check.
            with np.errstate(over="ignore", invalid="ignore"):
                first = next(outputs)
                if not math.isfinite(np.vdot(first, first)):
                    check_finite(X[rows])
            scores.append([first, *outputs][-1])
        return np.concatenate(scores)

    def _project(self) -> None:
        for parameter in self._all_parameters():
            if parameter.nonnegative:
                np.maximum(parameter.value, 0, out=parameter.value)

    def _all_parameters(self) -> list[Parameter]:
        return [parameter for own in self.parameters for parameter in own]

    def _chunks(self, n_examples: int) -> list[slice]:
        """Cut the examples so that memory does not grow with their number."""
        values_per_example = 1 + sum(math.prod(w.shape[:-1]) for w in self.weights)
        size = min(max(2**20 // values_per_example, 64), 4096)
        return row_slices(n_examples, size)

    @contextmanager
    def _packed(self, dtype: Any) -> Iterator[Array]:
        """Make the weights views of one vector for a while; a failure restores them."""
        parameters, kept = self._all_parameters(), self.weights
        theta = optimize.pack(kept).astype(dtype)
        try:
            views = optimize.unpack(theta, kept)
            for parameter, view in zip(parameters, views, strict=True):
                parameter.value = view
            yield theta
            kept = [view.copy() for view in views]
        finally:
            for parameter, value in zip(parameters, kept, strict=True):
                parameter.value = value

    def _check_inputs(self, X: Any) -> Any:
        if isinstance(X, Rescaled):
            return X
        X = check_array(X)
        if self.layers[0] is not affine:
            return X
        if X[0].size != (D := self.weights[0].shape[1]):
            raise ValueError(
                f"X has {X[0].size} features, but the first layer takes {D}."
            )
        return X.reshape(len(X), D)

    def _check_examples(self, X: Any, labels: Any) -> tuple[Array, Array]:
        X = self._check_inputs(X)
        labels = check_labels(labels, len(X))
        K = max(self._scores(X[:1]).shape[1], 2)
        if labels.dtype.kind == "U" or labels.min() < 0 or labels.max() >= K:
            raise ValueError(
                f"labels must lie between 0 and {K - 1}, as the network scores {K} "
                "classes. NetworkClassifier takes any labels."
            )
        return X, labels.astype(np.intp)


def _new_parameter(weight: Any) -> Parameter:
    given = weight if isinstance(weight, Parameter) else Parameter(weight)
    return replace(given, value=as_floats(given.value, "A weight").copy())
