"""Full-batch minimisation: a line search, and L-BFGS built on it."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..functions import Array

#: Maps a flat vector to a value and a gradient, which must be a new array.
Objective = Callable[[Array], tuple[float, Array]]


class Solution(NamedTuple):
    """Where `lbfgs` stopped."""

    theta: Array  #: The last point, of shape (n,).
    history: list[float]  #: The objective at the start and after each step.
    converged: bool  #: False if the steps ran out first.


def line_search(
    objective: Objective,
    theta: Array,
    value: float,
    gradient: Array,
    direction: Array,
    step: float = 1.0,
    lower: Array | None = None,
) -> tuple[Array, float, Array] | None:
    """Find a step that is neither too long nor too short (the Wolfe conditions).

    Parameters
    ----------
    objective : callable
        Maps a vector to a value and its gradient.
    theta, value, gradient : ndarray of shape (n,), float, ndarray of shape (n,)
        The current point, and what `objective` gives there.
    direction : ndarray of shape (n,)
        A direction of descent.
    step : float
        The first step to try.
    lower : ndarray of shape (n,), optional
        Lower bounds, onto which each trial is projected.

    Returns
    -------
    tuple or None
        The new point, value and gradient; None if rounding hides any descent.
    """
    too_short, too_long, best = 0.0, math.inf, None
    resolution = float(np.finfo(theta.dtype).eps) * abs(value)
    slope = float(gradient @ direction)
    for _ in range(40):
        if -step * slope <= resolution:
            break
        trial = theta + step * direction
        if lower is not None:
            np.maximum(trial, lower, out=trial)
        with np.errstate(over="ignore", invalid="ignore"):  # means "too long"
            new_value, new_gradient = objective(trial)
        if not new_value < value + 1e-4 * step * slope:
            too_long = step
        else:
            best = trial, new_value, new_gradient
            if lower is not None or new_gradient @ direction >= 0.9 * slope:
                break
            too_short = step
        step = 4 * step if too_long == math.inf else (2 * too_short + too_long) / 3
    return best


class _Memory:
    """The last few moves s and changes of gradient y, which suggest a Hessian.

    The usual two loops over them are triangular solves with the matrix of the
    products s_i . y_j, i <= j. Keeping its inverse turns them into a few matrix
    products. An empty slot is all zeros, and so has no effect.
    """

    def __init__(self, size: int, theta: Array) -> None:
        self.moves, self.changes = np.zeros((2, size, len(theta)), theta.dtype)
        self.inverse = np.zeros((size, size), theta.dtype)
        self.curvatures = np.zeros(size, theta.dtype)
        self.count, self.scale = 0, 1.0

    def add(self, move: Array, change: Array) -> None:
        """Remember a step in place of the oldest, unless it curved downwards."""
        curvature, squared = float(move @ change), float(change @ change)
        too_flat = min(curvature, squared) < np.finfo(move.dtype).tiny ** 0.5
        if too_flat or not len(self.moves):
            return
        slot = self.count % len(self.moves)
        self.moves[slot], self.changes[slot] = move, change
        self.inverse[slot] = self.inverse[:, slot] = 0
        self.inverse[:, slot] = self.inverse @ (self.moves @ change) / -curvature
        self.inverse[slot, slot], self.curvatures[slot] = 1 / curvature, curvature
        self.count, self.scale = self.count + 1, curvature / squared

    def direction(self, gradient: Array) -> Array:
        """Apply the suggested inverse Hessian to minus the gradient."""
        if not self.count:
            return -gradient / np.linalg.norm(gradient)
        shares = self.inverse @ (self.moves @ gradient)
        rest = (shares @ self.changes - gradient) * self.scale
        along = (self.curvatures * shares + self.changes @ rest) @ self.inverse
        return rest - along @ self.moves


def lbfgs(
    objective: Objective,
    theta: Array,
    *,
    tol: float = 1e-5,
    max_steps: int = 1000,
    memory_size: int = 10,
    lower: Array | None = None,
    callback: Callable[[float], None] | None = None,
) -> Solution:
    """Minimise a smooth function by limited-memory BFGS; see :ref:`ch-fitting`.

    Parameters
    ----------
    objective : callable
        Maps a vector of shape (n,) to a value and a new gradient array.
    theta : ndarray of shape (n,)
        The start, which is not modified.
    tol : float
        Stop once no entry of the gradient exceeds this, or rounding hides any
        further descent.
    max_steps : int
        Stop after this many steps in any case.
    memory_size : int
        How many past steps shape the direction. Zero gives steepest descent.
    lower : ndarray of shape (n,), optional
        Lower bounds, ``-inf`` for a free entry.
    callback : callable, optional
        Given the objective after each step.

    Returns
    -------
    Solution

    Examples
    --------
    >>> lbfgs(lambda w: ((w - 3) @ (w - 3), 2 * (w - 3)), np.zeros(2)).theta.round(4)
    array([3., 3.])
    """
    value, gradient = objective(theta)
    if not (math.isfinite(value) and np.isfinite(gradient).all()):
        raise FloatingPointError("The objective is not finite at the starting point.")
    history = [float(value)]
    memory = _Memory(memory_size, theta)
    while True:
        # An entry pressed against its bound sits this step out.
        free = None if lower is None else (theta > lower) | (gradient < 0)
        usable = _masked(gradient, free)
        if np.abs(usable).max() <= tol:
            return Solution(theta, history, True)
        if len(history) > max_steps:
            return Solution(theta, history, False)
        direction = _masked(memory.direction(usable), free)
        found = line_search(objective, theta, value, gradient, direction, lower=lower)
        if found is None:
            if not memory.count:
                return Solution(theta, history, True)
            memory = _Memory(memory_size, theta)  # misled, perhaps: go straight down
            continue
        memory.add(found[0] - theta, _masked(found[2] - gradient, free))
        theta, value, gradient = found
        history.append(float(value))
        if callback:
            callback(value)


def _masked(vector: Array, free: Array | None) -> Array:
    return vector if free is None else vector * free
