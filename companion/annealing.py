"""Annealed importance sampling (AIS): ln Z for an RBM too large to sum."""

from dataclasses import dataclass, field

import numpy as np

from .functions import Array, logsumexp, softmax, softplus
from .gibbs import (
    bernoulli,
    draw_one_of,
    draw_units,
    free_energy,
    gibbs_step,
    visible_means,
)
from .thin_products import matmul

_N_STARTS = 400  # of the search for modes
_N_MODES = 100  # kept in the base
_WIDE = 50  # hidden units
_ROUND = 100  # chains run together
_STEP_BUDGET = 16_000  # over all rounds
_WANTED_SIZE, _RELIABLE_SIZE = 30, 10  # effective numbers of chains


@dataclass(frozen=True)
class Estimate:
    """An estimate of ln Z, with what is known of its quality.

    Attributes
    ----------
    value : float
        The logarithm of the chains' mean weight.
    low, high : float
        `value` minus and plus three standard errors. They describe the spread of
        the chains, and know nothing of a mode that no chain found.
    reliable : bool
        False if the chains are worth fewer than ten independent draws, or if
        `lower_bound` refutes the interval. True is evidence, not proof.
    effective_size : float
        How many independent draws from the model the chains are worth.
    lower_bound : float
        The exact sum over the hidden states that a search found: ln Z is no less.
    log_weights : ndarray of shape (n_chains,)
        Each chain's own estimate of ln Z.
    """

    value: float
    low: float
    high: float
    reliable: bool
    effective_size: float
    lower_bound: float
    log_weights: Array = field(repr=False, compare=False)

    def __float__(self) -> float:
        return self.value

    @classmethod
    def from_weights(cls, log_weights: Array, lower_bound: float) -> "Estimate":
        """Summarise the log-weights, of shape (n_chains,), of independent chains."""
        n = len(log_weights)
        value = float(logsumexp(log_weights) - np.log(n))
        relative = np.exp(log_weights - value)  # the weights, scaled to a mean of 1
        margin = 3 * float(relative.std(ddof=1)) / n**0.5
        effective_size = n / float(np.mean(relative**2))
        # The bound can be tight, so allow for rounding before calling it a conflict.
        is_refuted = lower_bound > value + margin + 0.01
        return cls(
            value=value,
            low=value - margin,
            high=value + margin,
            reliable=effective_size >= _RELIABLE_SIZE and not is_refuted,
            effective_size=effective_size,
            lower_bound=lower_bound,
            log_weights=log_weights,
        )


def estimate_log_partition(
    W: Array,
    b: Array,
    c: Array,
    rng: np.random.Generator,
    n_steps: int | None = None,
    n_chains: int | None = None,
    base: Array | None = None,
) -> Estimate:
    """Estimate ln Z by annealing from a mixture that covers the model's modes.

    :meth:`RBM.estimate_log_partition <companion.RBM.estimate_log_partition>`
    checks and describes the arguments; :ref:`ch-ais` derives the method.
    """
    if n_steps is None:
        n_steps = int(np.clip(40 * min(W.shape), 2000, 10_000))
    modes, log_masses = find_modes(W, b, c, rng)
    if base is None:
        means, shares = _cover(W, b, c, modes[:_N_MODES], log_masses[:_N_MODES], rng)
        if len(c) > _WIDE:
            # A wide model often has no isolated mode, and sharp components then only
            # add noise. Keep them if they find more weight in a short trial.
            bases = [(means[:1], np.ones(1)), (means, shares)]
            trials = [
                anneal(W, b, c, *one, n_steps // 10 + 1, _ROUND, rng) for one in bases
            ]
            means, shares = bases[np.quantile(trials, 0.9, axis=1).argmax()]
    else:
        means, shares = base[None], np.ones(1)

    log_weights = np.empty(0)
    for _ in range(1 if n_chains else max(1, _STEP_BUDGET // max(n_steps, 2000))):
        more = anneal(W, b, c, means, shares, n_steps, n_chains or _ROUND, rng)
        log_weights = np.concatenate([log_weights, more])
        estimate = Estimate.from_weights(log_weights, float(logsumexp(log_masses)))
        if estimate.reliable and estimate.effective_size >= _WANTED_SIZE:
            break
    return estimate


def find_modes(
    W: Array, b: Array, c: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Search for probable hidden states, flipping one unit at a time.

    Each flip is judged with the visible units summed out. That crosses barriers
    which stop block Gibbs sampling, where the visible units hold the hidden
    ones in place.

    Returns
    -------
    modes : ndarray of shape (n, H)
        Distinct states, the most probable first.
    log_masses : ndarray of shape (n,)
        Their exact terms of Z, as logarithms.
    """
    # The starts range from all zeros to all ones.
    densities = np.linspace(0, 1, _N_STARTS, dtype=W.dtype)[:, None]
    states = bernoulli(densities.repeat(len(c), axis=1), rng)
    for hidden in np.split(states, 10):  # a few rows at a time stay in cache
        field = hidden @ W + b
        total = softplus(field).sum(axis=1)
        for temperature in (4, 2, 1, 1, 1):
            for i in range(len(c)):
                sign = 1 - 2 * hidden[:, i]
                new_field = field + sign[:, None] * W[i]
                new_total = softplus(new_field).sum(axis=1)
                gain = new_total - total + sign * c[i]
                flip = gain > temperature * rng.logistic(size=len(hidden))
                hidden[flip, i] += sign[flip]
                field[flip], total[flip] = new_field[flip], new_total[flip]
    modes = np.unique(states, axis=0)
    log_masses = -free_energy(W.T, c, b, modes.astype(np.float64))
    order = np.argsort(-log_masses)
    return modes[order], log_masses[order]


def _cover(
    W: Array,
    b: Array,
    c: Array,
    modes: Array,
    log_masses: Array,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Return the means and shares of a mixture: one broad part, and one per mode."""
    V = bernoulli(np.full((_ROUND, len(b)), 0.5, W.dtype), rng)
    for _ in range(100):
        V = gibbs_step(W, b, c, V, rng)
    means = np.vstack([V.mean(axis=0), visible_means(W, b, modes)])
    # A state's own mass leaves out its neighbours', so trust it only by half.
    shares = (softmax(log_masses) + 1 / len(modes)) / 4
    return 0.98 * means + 0.01, np.concatenate([[0.5], shares])


def anneal(
    W: Array,
    b: Array,
    c: Array,
    means: Array,
    shares: Array,
    n_steps: int,
    n_chains: int,
    rng: np.random.Generator,
) -> Array:
    r"""Carry chains from a Bernoulli mixture to the RBM, and return their log-weights.

    At inverse temperature :math:`\beta`, a visible state, a hidden state and a
    component :math:`m` have the weight
    :math:`[\pi_m q_m(v)]^{1 - \beta} e^{-\beta E(v, h)}`. Weighing that
    whole state saves every softplus, for a variance that falls as 1 / `n_steps`.

    Parameters
    ----------
    W, b, c : ndarray of shapes (H, D), (D,) and (H,)
    means : ndarray of shape (M, D)
        The mean of each component :math:`q_m`, strictly between 0 and 1.
    shares : ndarray of shape (M,)
        The probabilities :math:`\pi_m`.
    n_steps, n_chains : int
    rng : numpy.random.Generator

    Returns
    -------
    ndarray of shape (n_chains,)
        Logarithms of independent unbiased estimates of Z.
    """
    H, M = len(c), len(shares)
    logits = np.log(means) - np.log1p(-means)
    offsets = np.log(shares) + np.log1p(-means.astype(np.float64)).sum(axis=1)
    # Stacked, so that each half of a step is one matrix product.
    stack = np.vstack([W, b, logits], dtype=W.dtype)
    stack_T, chains = stack.T.copy(), np.arange(n_chains)

    first = rng.choice(M, size=n_chains, p=shares)
    V = bernoulli(means[first].astype(W.dtype), rng)
    log_weights = np.full(n_chains, H * np.log(2) - np.log(M))
    for step in range(n_steps):
        beta, next_beta = step / n_steps, (step + 1) / n_steps
        fields = matmul(V, stack_T)
        a, log_q = fields[:, :H] + c, fields[:, H + 1 :] + offsets
        hidden = draw_units(beta * a, rng)
        m = draw_one_of(softmax((1 - beta) * log_q), rng)

        # The log of a state's weight is linear in beta, with this slope.
        slope = np.einsum("th,th->t", hidden, a) + fields[:, H] - log_q[chains, m]
        log_weights += slope / n_steps

        np.multiply(hidden, next_beta, out=fields[:, :H])
        fields[:, H], fields[:, H + 1 :] = next_beta, 0
        fields[chains, H + 1 + m] = 1 - next_beta
        V = draw_units(fields @ stack, rng)
    return log_weights
