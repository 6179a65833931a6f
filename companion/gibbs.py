"""The formulae of a restricted Boltzmann machine, on plain arrays.

Weights `W` have shape (H, D), visible biases `b` shape (D,) and hidden biases
`c` shape (H,). States are rows: `V` is (T, D) and `hidden` is (T, H). Nothing
here checks its input; :class:`~companion.RBM` does.
"""

import math

import numpy as np

from .columns import column_sums
from .functions import Array, sigmoid, softplus
from .thin_products import matmul


def free_energy(W: Array, b: Array, c: Array, V: Array) -> Array:
    r"""Return :math:`F(v) = -b^\top v - \sum_i \operatorname{softplus}(a_i)`, (T,).

    The layers are symmetric: ``free_energy(W.T, c, b, hidden)`` sums out the
    visible units instead.
    """
    return -(V @ b) - softplus(activations(W, c, V)).sum(axis=1)


def activations(W: Array, c: Array, V: Array) -> Array:
    """Return Wv + c for each row, (T, H). The visible units take `W.T` and `b`."""
    a = matmul(V, W.T)
    a += c
    return a


def hidden_means(W: Array, c: Array, V: Array) -> Array:
    r"""Return :math:`p(h_i = 1 \mid v) = \sigma(Wv + c)_i`, of shape (T, H)."""
    a = activations(W, c, V)
    return sigmoid(a, out=a)


def visible_means(W: Array, b: Array, hidden: Array) -> Array:
    r"""Return :math:`p(v_j = 1 \mid h) = \sigma(W^\top h + b)_j`, of shape (T, D)."""
    return hidden_means(W.T, b, hidden)


def bernoulli(probabilities: Array, rng: np.random.Generator) -> Array:
    """Return independent zeros and ones, with the shape and dtype of the argument."""
    uniform = rng.random(probabilities.shape, dtype=probabilities.dtype)
    return np.less(uniform, probabilities, out=uniform)


def draw_one_of(probabilities: Array, rng: np.random.Generator) -> Array:
    """Return an index, (T,), drawn from each row of `probabilities`, (T, K)."""
    cumulative = probabilities.cumsum(axis=1)[:, :-1]
    return (cumulative < rng.random((len(probabilities), 1))).sum(axis=1)


def draw_units(a: Array, rng: np.random.Generator) -> Array:
    """Return a draw like ``bernoulli(sigmoid(a), rng)``, overwriting `a`.

    Random bits cost more than the arithmetic, and the first byte of a uniform
    number settles its comparison 255 times in 256. Only ties draw the rest.
    """
    if a.size < 5000:  # too few to repay the extra calls
        return bernoulli(sigmoid(a, out=a), rng)
    flat = a.reshape(-1)
    level = np.multiply(flat, 0.5, dtype=np.float32)  # enough for one byte
    np.tanh(level, out=level)
    level += 1
    level *= 127.99999  # now just under 256 sigmoid(a)
    level = level.astype(np.uint8)
    words = rng.integers(2**64, size=a.size // 8 + 1, dtype=np.uint64)
    byte = words.view(np.uint8)[: a.size]
    (ties,) = (byte == level).nonzero()
    is_on = byte < level
    is_on[ties] = byte[ties] + rng.random(len(ties)) < 256 * sigmoid(flat[ties])
    flat[:] = is_on.view(np.uint8)
    return flat.reshape(a.shape)


def gibbs_step(
    W: Array, b: Array, c: Array, V: Array, rng: np.random.Generator
) -> Array:
    """Draw every hidden unit given `V`, then return new visible states, (T, D)."""
    hidden = draw_units(activations(W, c, V), rng)
    return draw_units(activations(W.T, b, hidden), rng)


def log_odds(V: Array) -> Array:
    """Return the visible biases, (D,), of the best model with independent units.

    Half an example of each value keeps them finite where a unit never changes.
    """
    ones = column_sums(V).clip(0, len(V)).astype(np.float64)
    return np.log((ones + 0.5) / (len(V) - ones + 0.5)).astype(V.dtype)


def is_ever_on(odds: Array, T: int) -> Array:
    """Tell from the `log_odds` of T examples which units are not always zero."""
    return odds > odds.dtype.type(math.log(0.5 / (T + 0.5)) + 1e-5)


def statistics(V: Array, Q: Array, weights: Array) -> tuple[Array, Array, Array]:
    r"""Return the weighted sums of :math:`q v^\top`, :math:`v` and :math:`q`.

    Give data rows positive weights that sum to 1 and model rows negative weights
    that sum to -1. The result is then the gradient of the mean log-likelihood,
    with both phases in one matrix product; see :ref:`ch-learning-rbm`.

    Parameters
    ----------
    V : ndarray of shape (T, D)
    Q : ndarray of shape (T, H)
        The hidden means that go with `V`.
    weights : ndarray of shape (T,)

    Returns
    -------
    dW, db, dc : ndarray of shapes (H, D), (D,) and (H,)
    """
    return (Q * weights[:, None]).T @ V, weights @ V, weights @ Q


def centred_statistics(
    V: Array, Q: Array, weights: Array, q_mean: Array
) -> tuple[Array, Array, Array]:
    """Return the step of `statistics` taken with every unit measured from its mean.

    The model and its stationary points are the same, but a change of weights no
    longer acts as a change of biases too, and learning is much faster.

    Parameters
    ----------
    V : ndarray of shape (T + 1, D)
        The rows of `statistics`, and below them the visible units' mean.
    Q, weights
        As in `statistics`. The weights must sum to zero.
    q_mean : ndarray of shape (H,)

    Returns
    -------
    dW, db, dc : ndarray of shapes (H, D), (D,) and (H,)
    """
    # Each row of dW, and db, is a weighted sum of the rows of V. Giving the mean
    # minus the sum of the other weights subtracts it from every row.
    shares = np.empty((len(V), len(q_mean) + 1), V.dtype)
    shares[:-1, :-1] = errors = (Q - q_mean) * weights[:, None]
    shares[:-1, -1] = weights - errors @ q_mean
    shares[-1] = -column_sums(shares[:-1])
    sums = matmul(shares.T, V)
    return sums[:-1], sums[-1], -shares[-1, :-1] - sums[:-1] @ V[-1]
