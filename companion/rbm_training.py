"""How an RBM learns, on plain arrays; see :ref:`ch-learning-rbm`."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from . import gibbs, partition
from .columns import column_sums, widen
from .functions import Array, sigmoid
from .optimize import cosine_decay, minibatches

#: W, b and c, of shapes (H, D), (D,) and (H,).
Parameters = tuple[Array, Array, Array]

#: How much later in a shared run of noise each chain starts.
LAG = 8


def initial_parameters(H: int, odds: Array, rng: np.random.Generator) -> Parameters:
    """Start near independent units with log-odds `odds`, (D,), hidden units half on."""
    D = len(odds)
    W = (rng.random((H, D), dtype=odds.dtype) - 0.5) * (1.4 / math.sqrt(D))
    return W, odds - W.sum(axis=0) / 2, -W @ sigmoid(odds)


def ascend(
    parameters: Parameters,
    data: Array,
    v_mean: Array,
    rng: np.random.Generator,
    *,
    method: str,
    k: int,
    rate: float,
    batch_size: int,
    n_epochs: int,
    alpha: float,
    centring: bool,
    schedule: str,
) -> Iterator[tuple[Parameters, float]]:
    """Yield, after each epoch, the parameters and the sum of the rates so far.

    `data` has shape (T, D) and mean `v_mean`. :class:`~companion.RBM` describes the
    settings. The next epoch overwrites what was yielded.
    """
    # With b as the weights of a hidden unit that is always on, no pass has to add it.
    stack = np.vstack(parameters[:2])
    W, b, c, total_rate = stack[:-1], stack[-1], parameters[2].copy(), 0.0
    n_batches = math.ceil(len(data) / batch_size)
    q_mean = np.full_like(c, 0.5)
    chains = np.tile(q_mean, (batch_size, 1))  # kept as their hidden means
    for epoch in range(n_epochs):
        batches = minibatches(len(data), batch_size, rng)
        for update, batch in enumerate(batches, start=epoch * n_batches):
            V, Q, weights = both_phases(stack, c, data, batch, chains, method, k, rng)
            chains = Q[len(batch) :]
            eta = rate
            if schedule == "cosine":
                eta *= cosine_decay(update, n_epochs * n_batches)
            weights *= eta
            total_rate += eta
            if centring:
                V[-1] = v_mean
                dW, db, dc = gibbs.centred_statistics(V, Q, weights, q_mean)
            else:
                dW, db, dc = gibbs.statistics(V[:-1], Q, weights)
            if alpha:
                decay = W * min(1, eta * alpha)
                dW -= decay
                if centring:  # the penalty's step must be centred too
                    db, dc = db + q_mean @ decay, dc + decay @ v_mean
            W += dW
            b += db
            c += dc
            q_mean += 0.1 * (column_sums(Q[: len(batch)]) / len(batch) - q_mean)
        yield (W, b, c), total_rate


def both_phases(
    stack: Array,
    c: Array,
    data: Array,
    batch: Array,
    chains: Array,
    method: str,
    k: int,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """Return data rows above model rows, their hidden means and signed weights.

    `stack` (H + 1, D) holds W above b, `batch` holds indices into `data`, and `chains`
    (S, H) holds the persistent chains' hidden means. The results are the arguments of
    `gibbs.centred_statistics`, with a last visible row left for the mean.
    """
    W, n = stack[:-1], len(batch)
    if method == "exact":
        V, Q, probabilities = partition.model_rows(W, stack[-1], c)
        return (
            np.concatenate([data[batch], V, V[:1]]),
            np.concatenate([gibbs.hidden_means(W, c, data[batch]), Q]),
            np.concatenate([np.full(n, 1 / n, W.dtype), -probabilities]),
        )
    S = n if method == "cd" else len(chains)
    V = np.empty((n + S + 1, data.shape[1]), W.dtype)
    data.take(batch, axis=0, out=V[:n], mode="clip")  # the other modes make a copy
    if method == "cd":
        chains = first = gibbs.hidden_means(W, c, V[:n])
    draw_visible(stack, chains, rng, out=V[n:-1])
    for _ in range(k - 1):
        draw_visible(stack, gibbs.hidden_means(W, c, V[n:-1]), rng, out=V[n:-1])
    # Each phase is a mean, so a short last batch cannot unbalance them.
    weights = np.full(n + S, -1 / S, W.dtype)
    weights[:n] = 1 / n
    if method == "cd":
        return V, np.concatenate([first, gibbs.hidden_means(W, c, V[n:-1])]), weights
    return V, gibbs.hidden_means(W, c, V[:-1]), weights


def draw_visible(stack: Array, Q: Array, rng: np.random.Generator, out: Array) -> None:
    """Draw hidden states from their means Q, (S, H), then visible ones into `out`.

    A unit is on if its activation exceeds a logistic variable. The chains read those
    from one run of noise, each from its own starting place. Within a chain they are
    independent, so each takes an exact Gibbs step and the mean gradient is unchanged.
    The chains do depend on one another: this suits learning, but not sampling.
    """
    hidden = np.empty((len(Q), len(stack)), Q.dtype)
    hidden[:, :-1], hidden[:, -1] = _windows(rng.random, Q) < Q, 1
    out[:] = np.matmul(hidden, stack, out=out) > _windows(rng.logistic, out)


def _windows(draw: Callable[..., Array], like: Array) -> Array:
    """Return noise shaped like a matrix, whose rows overlap in memory."""
    (S, D), size = like.shape, like.itemsize
    lag = min(LAG, D)
    noise = draw(size=(S - 1) * lag + D).astype(like.dtype, copy=False)
    return np.ndarray((S, D), like.dtype, noise, strides=(lag * size, size))


def with_dark_units(
    parameters: Parameters, kept: Array, odds: Array, total_rate: float
) -> Parameters:
    """Put back the visible units that were left out for being always off.

    They have no weights, so each bias only follows its own gradient, -sigmoid(b) or
    nearly -exp(b), from its start in `odds`, (D,). That has a closed form.
    """
    W, kept_b, c = parameters
    b = -np.log(np.exp(-odds) + total_rate)
    b[kept] = kept_b
    return widen(W, kept, len(b)), b, c.copy()


def reconstruction_error(parameters: Parameters, V: Array) -> float:
    """Return the mean squared distance that a pass up and down moves a row of V."""
    W, b, c = parameters
    Q = gibbs.hidden_means(W, c, V)
    change = V - gibbs.visible_means(W, b, Q)
    error = float(np.vdot(change, change)) / len(V)
    if not math.isfinite(error):
        raise FloatingPointError("Training diverged. Lower learning_rate.")
    return error
