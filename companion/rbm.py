"""The restricted Boltzmann machine as an estimator."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from . import annealing, gibbs, partition, rbm_training
from .base import Estimator, TrainingWarning, make_generator, progress
from .checks import (
    as_floats,
    check_array,
    check_choice,
    check_finite,
    check_integer,
    check_number,
    check_unit_interval,
)
from .columns import narrow
from .functions import Array, sigmoid
from .optimize import count_epochs
from .rbm_training import with_dark_units

_MAX_RECORDS = 100  # entries of history_
_N_WATCHED = 100  # examples whose reconstruction error it holds


class RBM(Estimator):
    r"""Restricted Boltzmann machine with binary units.

    .. math::

        p(v, h) = e^{-E(v, h)} / Z, \qquad
        E(v, h) = -h^\top W v - b^\top v - c^\top h.

    See :ref:`ch-rbm` for the model, :ref:`ch-learning-rbm` for its training and
    :ref:`ch-ais` for its likelihood.

    Parameters
    ----------
    n_hidden : int
        H, the number of hidden units.
    method : {"pcd", "cd", "exact"}
        Where the gradient's negative phase comes from: `batch_size` persistent
        chains, chains restarted on the batch, or a sum over the smaller layer
        (up to 14 units against 784, or 19 against 19).
    k : int
        Gibbs steps per update.
    learning_rate : float, optional
        By default 0.125; less for batches under 100, and for more hidden units
        than visible ones.
    batch_size : int
    n_epochs : int, optional
        By default 20, or enough for 5,000 updates if that is more.
    alpha : float
        Strength of the penalty :math:`\frac12 \|W\|^2` (weight decay).
    centring : bool
        Whether to step with every unit measured from its mean, which learns faster.
        A visible unit that is zero in all the data then gets no weights, unless the
        data exceeds 64 MB.
    schedule : {"cosine", "constant"}
        Whether the learning rate falls to zero. The textbook's one-example CD-1
        is ``method="cd", k=1, batch_size=1, centring=False, schedule="constant"``.
    random_state : int, Generator or None
    verbose : bool
        Whether to show a progress bar.

    Attributes
    ----------
    W_, b_, c_ : ndarray of shapes (H, D), (D,) and (H,)
        Weights, visible biases and hidden biases. Images count as D = MN pixels.
    history_ : list of float
        Squared reconstruction error per unit on 100 training examples, after
        evenly spaced epochs: at most 100 times, and about once in 20 updates at
        most. It shows that training moves, not that the likelihood rises.
    n_parameters_ : int

    Examples
    --------
    >>> V = np.array([[1, 1, 0, 0], [0, 0, 1, 1]])
    >>> rbm = RBM(n_hidden=2, method="exact", random_state=0).fit(V)
    >>> np.exp(rbm.score_samples(V)).round(1)
    array([0.5, 0.5])
    """

    def __init__(
        self,
        n_hidden: int = 64,
        *,
        method: str = "pcd",
        k: int = 3,
        learning_rate: float | None = None,
        batch_size: int = 100,
        n_epochs: int | None = None,
        alpha: float = 0.0,
        centring: bool = True,
        schedule: str = "cosine",
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.n_hidden = n_hidden
        self.method = method
        self.k = k
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_epochs = n_epochs
        self.alpha = alpha
        self.centring = centring
        self.schedule = schedule
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def from_parameters(cls, W: Any, b: Any, c: Any) -> "RBM":
        """Return a model, ready to use, that holds copies of the given parameters.

        Parameters
        ----------
        W : array-like of shape (H, D)
        b : array-like of shape (D,)
            Visible biases.
        c : array-like of shape (H,)
            Hidden biases.
        """
        W, b, c = as_floats(W, "W"), as_floats(b, "b"), as_floats(c, "c")
        if (b.ndim, c.ndim) != (1, 1) or W.shape != (c.size, b.size) or not W.size:
            raise ValueError(
                "W, b and c must have shapes (hidden, visible), (visible,) and "
                f"(hidden,), none of them empty, but have {W.shape}, {b.shape} and "
                f"{c.shape}."
            )
        for array, name in zip((W, b, c), "Wbc", strict=True):
            check_finite(array, name)
        rbm = cls(n_hidden=len(c))
        rbm._keep(W.copy(), b.astype(W.dtype), c.astype(W.dtype))
        rbm.input_shape_, rbm.n_features_in_, rbm.history_ = b.shape, len(b), []
        return rbm

    def fit(
        self, X: Any, y: Any = None, callback: Callable[["RBM"], Any] | None = None
    ) -> "RBM":
        """Climb the log-likelihood of `X`, forgetting any earlier fit.

        Parameters
        ----------
        X : array-like of shape (T, D) or (T, M, N)
            Values in [0, 1]. float32 is computed in float32, all else in float64.
        y : ignored
        callback : callable, optional
            Given the model so far, each time that `history_` grows.

        Returns
        -------
        self
        """
        # An overflow is reported once, as divergence, by reconstruction_error.
        with self._fitting(X) as data, np.errstate(over="ignore", invalid="ignore"):
            V, T, D = _flat(data), len(data), self.n_features_in_
            rate, n_epochs = self._check_settings(T, D)
            rng = make_generator(self.random_state)
            odds = gibbs.log_odds(V)
            V, kept = narrow(V, gibbs.is_ever_on(odds, T) | (not self.centring))
            start = rbm_training.initial_parameters(self.n_hidden, odds[kept], rng)
            self.history_: list[float] = []
            watched = V[rng.permutation(T)[:_N_WATCHED]]
            error = partial(rbm_training.reconstruction_error, V=watched)
            untrained = min(error(start), watched.var(axis=0).sum()) / D
            n_updates = n_epochs * math.ceil(T / self.batch_size)
            n_records = min(n_epochs, math.ceil(n_updates / 20), _MAX_RECORDS)
            epochs = rbm_training.ascend(
                start,
                V,
                sigmoid(odds[kept]),
                rng,
                method=self.method,
                k=self.k,
                rate=rate,
                batch_size=self.batch_size,
                n_epochs=n_epochs,
                alpha=self.alpha,
                centring=self.centring,
                schedule=self.schedule,
            )
            with progress(self.verbose, n_records, "reconstruction error") as advance:
                for epoch, (parameters, total_rate) in enumerate(epochs, start=1):
                    if epoch * n_records // n_epochs > len(self.history_):
                        self.history_.append(error(parameters) / D)
                        self._keep(*with_dark_units(parameters, kept, odds, total_rate))
                        if advance:
                            advance(self.history_[-1])
                        if callback:
                            callback(self)
            self._check_learnt(float(untrained))
        return self

    def _keep(self, W: Array, b: Array, c: Array) -> None:
        self.W_, self.b_, self.c_ = W, b, c
        self.n_parameters_ = W.size + b.size + c.size

    def _check_values(self, X: Array, name: str = "X") -> None:
        check_unit_interval(X, name)

    def _check_settings(self, n_examples: int, D: int) -> tuple[float, int]:
        """Return the learning rate and the number of epochs."""
        H = check_integer(self.n_hidden, "n_hidden")
        batch_size = check_integer(self.batch_size, "batch_size")
        check_integer(self.k, "k")
        check_number(self.alpha, "alpha")
        check_choice(self.method, "method", ["pcd", "cd", "exact"])
        check_choice(self.centring, "centring", [True, False])
        check_choice(self.schedule, "schedule", ["cosine", "constant"])
        rate, n_epochs = self.learning_rate, self.n_epochs
        if rate is None:
            rate = 0.125 * math.sqrt(min(1, D / H) * min(1, batch_size / 100))
        if n_epochs is None:
            n_epochs = count_epochs(n_examples, batch_size, 20, min_updates=5000)
        rate = check_number(rate, "learning_rate", positive=True)
        return rate, check_integer(n_epochs, "n_epochs")

    def _check_learnt(self, untrained: float) -> None:
        """Compare the error with that of the first weights, or of the mean example."""
        if self.history_[-1] > 0.98 * untrained > 0:
            warnings.warn(
                "The RBM has learnt almost nothing: its reconstruction error is "
                f"{self.history_[-1]:.3g}, against {untrained:.3g} untrained. "
                "Try more epochs or another learning rate, and check that X uses the "
                "whole range from 0 to 1.",
                TrainingWarning,
                stacklevel=3,
            )

    def _rows(self, V: Array, name: str = "X") -> Array:
        """Return visible states or means as rows of shape (T, D)."""
        self._check_values(V, name)
        return _flat(V)

    def _parameters(self, dtype: Any = None) -> tuple[Array, Array, Array]:
        self._check_fitted()
        W, b, c = (np.asarray(x, dtype) for x in (self.W_, self.b_, self.c_))
        return W, b, c

    def _check_hidden(self, hidden: Any) -> Array:
        self._check_fitted()
        hidden = check_array(hidden, "hidden")
        if hidden.shape[1:] != self.c_.shape:
            raise ValueError(
                f"hidden has shape {hidden.shape}, but needs one column for each of "
                f"the {len(self.c_)} hidden units."
            )
        return self._rows(hidden, "hidden")

    def energy(self, V: Any, hidden: Any) -> Array:
        """Return E(v, h), (T,), for T visible states and T hidden ones, in pairs."""
        V, hidden = (
            self._rows(self._check_input(V, "V"), "V"),
            self._check_hidden(hidden),
        )
        if len(V) != len(hidden):
            raise ValueError(
                f"V has {len(V)} rows but hidden has {len(hidden)}; they must match."
            )
        W, b, c = self._parameters(V.dtype)
        return -((V @ W.T + c) * hidden).sum(axis=1) - V @ b

    def free_energy(self, V: Any) -> Array:
        r"""Return :math:`F(v) = -\ln \sum_h e^{-E(v, h)}`, of shape (T,)."""
        return self._in_chunks(
            lambda V: gibbs.free_energy(*self._parameters(V.dtype), _flat(V)), V, "V"
        )

    def transform(self, X: Any) -> Array:
        r"""Return the features :math:`p(h_i = 1 \mid v)`, of shape (T, H)."""
        V = self._rows(self._check_input(X))
        W, _, c = self._parameters(V.dtype)
        return gibbs.hidden_means(W, c, V)

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit to `X`, then return its features, of shape (T, H)."""
        return self.fit(X).transform(X)

    def hidden_probabilities(self, V: Any) -> Array:
        r"""Return :math:`p(h_i = 1 \mid v)`, (T, H): another name for `transform`."""
        return self.transform(V)

    def visible_probabilities(self, hidden: Any) -> Array:
        r"""Return :math:`p(v_j = 1 \mid h)`, laid out like the training examples.

        Parameters
        ----------
        hidden : array-like of shape (T, H)
        """
        hidden = self._check_hidden(hidden)
        W, b, _ = self._parameters(hidden.dtype)
        return gibbs.visible_means(W, b, hidden).reshape(-1, *self.input_shape_)

    def sample(
        self,
        n_samples: int | None = None,
        *,
        n_steps: int = 1000,
        start: Any = None,
        clamp: Any = None,
        random_state: Any = None,
    ) -> Array:
        """Run independent block Gibbs chains, and return where each one ends.

        See :ref:`ch-sampling`: a short chain still remembers its start.

        Parameters
        ----------
        n_samples : int, optional
            The number of chains: by default one, or one for each row of `start`.
        n_steps : int
        start : array-like of shape (T, D) or (T, M, N), optional
            By default, chains start from hidden states drawn uniformly.
        clamp : array-like of bool, shaped like `start` or like one of its rows
            True where a unit keeps its value in `start`. The others are then drawn
            given those, which fills in a picture.
        random_state : int, Generator or None
            To continue chains over several calls, pass one Generator to them all;
            the same integer would replay the same noise.

        Returns
        -------
        ndarray of shape (n_samples, D) or (n_samples, M, N)
        """
        W, b, c = self._parameters()
        rng = make_generator(random_state)
        check_integer(n_steps, "n_steps", minimum=0)
        if start is None:
            if clamp is not None:
                raise ValueError("clamp needs start, which holds the values to keep.")
            n = 1 if n_samples is None else check_integer(n_samples, "n_samples")
            hidden = gibbs.bernoulli(np.full((n, len(c)), 0.5, W.dtype), rng)
            V = gibbs.bernoulli(gibbs.visible_means(W, b, hidden), rng)
        else:
            V = self._rows(self._check_input(start, "start"), "start").astype(W.dtype)
            if n_samples not in (None, len(V)):
                raise ValueError(
                    f"n_samples is {n_samples!r} but start has {len(V)} rows; leave "
                    "n_samples out, or repeat the rows."
                )
        kept = None if clamp is None else self._check_clamp(clamp, len(V))
        first = V
        for _ in range(n_steps):
            V = gibbs.gibbs_step(W, b, c, V, rng)
            if kept is not None:
                V = np.where(kept, first, V)
        return V.reshape(-1, *self.input_shape_)

    def _check_clamp(self, clamp: Any, n_chains: int) -> Array:
        clamp, shape = np.asarray(clamp), self.input_shape_
        if clamp.dtype != bool or clamp.shape not in (shape, (n_chains, *shape)):
            raise ValueError(
                f"clamp must be a boolean mask of shape {shape} or "
                f"{(n_chains, *shape)}, but is {clamp.dtype} of shape {clamp.shape}."
            )
        return clamp.reshape(-1, self.n_features_in_)

    def log_partition(self) -> float:
        """Return the exact ln Z, by a sum over the smaller layer.

        The limit is 26 units against 784, or 31 against 31. A larger model is
        refused at once: use `estimate_log_partition`.
        """
        return partition.log_partition(*self._parameters())

    def estimate_log_partition(
        self,
        *,
        n_steps: int | None = None,
        n_chains: int | None = None,
        base: Any = None,
        random_state: Any = None,
    ) -> annealing.Estimate:
        """Estimate ln Z by annealed importance sampling; see :ref:`ch-ais`.

        Parameters
        ----------
        n_steps : int, optional
            The number of temperatures: by default 40 for each unit of the smaller
            layer, within 2,000 to 10,000. Raise it if the result is not `reliable`.
        n_chains : int, optional
            By default 100; a small model gets up to 800, until they are worth 30
            independent draws. A fixed number makes ``exp(value)`` exactly unbiased.
        base : array-like shaped like one example, optional
            Means of independent units to anneal from, strictly between 0 and 1.
            The default, a mixture placed on the model's own modes, is much safer.
        random_state : int, Generator or None

        Returns
        -------
        Estimate
            With `value`, an interval from `low` to `high`, and the flag `reliable`.
        """
        W, b, c = self._parameters()
        if n_steps is not None:
            check_integer(n_steps, "n_steps")
        if n_chains is not None:
            check_integer(n_chains, "n_chains", minimum=2)
        if base is not None:
            base = as_floats(base, "base").astype(np.float64).ravel()
            if base.shape != b.shape or not np.all((base > 0) & (base < 1)):
                raise ValueError(
                    f"base must hold {len(b)} means strictly between 0 and 1; shrink "
                    "them towards 0.5, as in 0.98 * means + 0.01."
                )
        rng = make_generator(random_state)
        return annealing.estimate_log_partition(W, b, c, rng, n_steps, n_chains, base)

    def score_samples(
        self, V: Any, log_partition: float | annealing.Estimate | None = None
    ) -> Array:
        """Return the log-probability ln p(v) = -F(v) - ln Z of each example.

        Parameters
        ----------
        V : array-like of shape (T, D) or (T, M, N)
            Zeros and ones.
        log_partition : float or Estimate, optional
            ln Z. By default it is computed exactly, at every call; a model too large
            for that needs the result of `estimate_log_partition`.

        Returns
        -------
        ndarray of float64, shape (T,)
        """
        parameters = self._parameters(np.float64)

        def unnormalised(V: Array) -> Array:
            if (others := V[(V != 0) & (V != 1)]).size:
                raise ValueError(
                    f"V holds {others[0]:g}, but only zeros and ones have a "
                    "probability. Binarise it first, as in V > 0.5."
                )
            return -gibbs.free_energy(*parameters, _flat(V))

        scores = self._in_chunks(unnormalised, V, "V")
        if log_partition is None:
            return scores - self.log_partition()
        if not math.isfinite(log_partition):
            raise ValueError(f"log_partition must be finite, got {log_partition!r}.")
        if isinstance(log_partition, annealing.Estimate) and not log_partition.reliable:
            warnings.warn(
                "This estimate of ln Z is not reliable, and probably makes the scores "
                "too high. Estimate it again with a larger n_steps.",
                stacklevel=2,
            )
        return scores - float(log_partition)

    def score(
        self,
        X: Any,
        y: Any = None,
        log_partition: float | annealing.Estimate | None = None,
    ) -> float:
        """Return the mean of `score_samples`: the log-likelihood per example."""
        return float(self.score_samples(X, log_partition).mean())

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return a name for each column of `transform`: "rbm0", "rbm1" and so on."""
        self._check_fitted()
        return np.array([f"rbm{i}" for i in range(len(self.c_))], dtype=object)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=["float64", "float32"])
        tags.input_tags.positive_only = True
        return tags


def _flat(V: Array) -> Array:
    return V.reshape(len(V), -1)
