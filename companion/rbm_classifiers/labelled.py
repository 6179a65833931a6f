"""Classify with one RBM that has label units."""

import math
from functools import partial
from typing import Any

import numpy as np

from .. import gibbs, label_units
from ..base import make_generator, progress
from ..checks import (
    as_floats,
    check_choice,
    check_finite,
    check_integer,
    check_number,
)
from ..columns import narrow, widen
from ..functions import Array, sigmoid
from ..optimize import adam, count_epochs, pack, unpack
from ..rbm import RBM
from ..thin_products import matmul
from .inputs import UnitIntervalClassifier, is_binary


class RBMClassifier(UnitIntervalClassifier):
    r"""One RBM whose visible layer holds the input and a one-hot label.

    Its posterior is exact and needs no partition function:

    .. math::

        p(y = k \mid x) \propto e^{d_k} \prod_i (1 + e^{a_i + U_{ik}}),
        \qquad a = Wx + c.

    Inputs must lie in [0, 1]. See :ref:`ch-class-rbm`.

    Parameters
    ----------
    n_hidden : int
        H, the number of hidden units.
    objective : {"discriminative", "generative", "hybrid"}
        Minimise the mean of :math:`-\ln p(y|x)`, of :math:`-\ln p(x, y)`, or of
        the first plus `generative_weight` times the second. The first has an
        exact gradient; the second uses contrastive divergence.
    generative_weight : float
        :math:`\lambda`, for the hybrid objective.
    k : int
        Gibbs steps of contrastive divergence. Inputs are drawn if the training
        data is binary, and replaced by their means if it is not.
    alpha : float
        Strength of the penalty :math:`\frac12 \|W\|^2`.
    learning_rate : float
        Adam's first rate, which then decays to zero.
    batch_size : int
    n_epochs : int, optional
        By default 20, or enough for 2,000 updates if that is more.
    random_state : int, Generator or None
    verbose : bool
        Whether to show a progress bar.

    Attributes
    ----------
    W_, b_, c_ : ndarray of shapes (H, D), (D,) and (H,)
        Input weights, input biases and hidden biases. Images count as D = MN pixels.
    U_, d_ : ndarray of shapes (H, K) and (K,)
        Label weights and class offsets.
    history_ : list of float
        The mean of :math:`-\ln p(y|x)` during each epoch, whatever the objective.
    n_parameters_ : int
        Those that the posterior depends on, which is all but `b_`.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> RBMClassifier(n_hidden=8, random_state=0).fit(X, y).predict(X)
    array([0, 1, 1, 0])
    """

    def __init__(
        self,
        n_hidden: int = 100,
        *,
        objective: str = "discriminative",
        generative_weight: float = 0.01,
        k: int = 1,
        alpha: float = 1e-5,
        learning_rate: float = 0.01,
        batch_size: int = 128,
        n_epochs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.n_hidden = n_hidden
        self.objective = objective
        self.generative_weight = generative_weight
        self.k = k
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_epochs = n_epochs
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def from_parameters(cls, W: Any, b: Any, c: Any, U: Any, d: Any) -> "RBMClassifier":
        """Return a model, ready to use, for classes 0 to K - 1.

        Parameters
        ----------
        W, b, c, U, d : array-like of shapes (H, D), (D,), (H,), (H, K) and (K,)
        """
        rbm = RBM.from_parameters(W, b, c)
        U, d = as_floats(U, "U"), as_floats(d, "d")
        if d.ndim != 1 or len(d) < 2 or U.shape != (len(rbm.c_), len(d)):
            raise ValueError(
                f"U and d must have shapes ({len(rbm.c_)}, classes) and (classes,), "
                f"with at least two classes, but have {U.shape} and {d.shape}."
            )
        check_finite(U, "U")
        check_finite(d, "d")
        model = cls(n_hidden=len(U))
        model._keep(rbm.W_, rbm.b_, rbm.c_, U, d)
        model.input_shape_, model.n_features_in_ = rbm.input_shape_, len(rbm.b_)
        model.classes_, model.history_ = np.arange(len(d)), []
        return model

    @classmethod
    def from_tensor_network(cls, W: Any, c: Any, factors: Any) -> "RBMClassifier":
        """Return the RBM that a positive rank-one TMLP is; see `to_tensor_network`.

        Parameters
        ----------
        W, c, factors : array-like of shapes (H, D), (H,) and (K, 1, H, 2)
        """
        W, factors = as_floats(W, "W"), as_floats(factors, "factors")
        b = np.zeros(W.shape[-1:])
        return cls.from_parameters(W, b, c, *label_units.tmlp_to_rbm(factors))

    def to_tensor_network(self) -> tuple[Array, Array, Array]:
        r"""Return the weights of a positive rank-one TMLP with the same posterior.

        Its basis is :math:`[\sigma(a), \sigma(-a)]`, and its outputs are divided by
        their sum, not passed through a softmax.

        Returns
        -------
        W, c, factors : ndarray of shapes (H, D), (H,) and (K, 1, H, 2)
        """
        self._check_fitted()
        return self.W_.copy(), self.c_.copy(), label_units.rbm_to_tmlp(self.U_, self.d_)

    def _fit(self, X: Array, labels: Array) -> float:
        weight = check_number(self.generative_weight, "generative_weight")
        weights = {"discriminative": 0.0, "generative": 1.0, "hybrid": weight}
        check_choice(self.objective, "objective", weights)
        weight = weights[self.objective]
        alpha = check_number(self.alpha, "alpha")
        rate = check_number(self.learning_rate, "learning_rate", positive=True)
        batch_size = check_integer(self.batch_size, "batch_size")
        n_epochs = self.n_epochs
        if n_epochs is None:
            n_epochs = count_epochs(len(X), batch_size, 20)
        check_integer(n_epochs, "n_epochs")
        rng = make_generator(self.random_state)

        X = X.reshape(len(X), -1)
        odds = gibbs.log_odds(X)
        # An input that is always zero matters only to the generative term.
        X, kept = narrow(X, gibbs.is_ever_on(odds, len(X)) | (weight > 0))
        start = self._start(odds, labels, rng)
        start[:2] = start[0].take(kept, axis=1), odds[kept]
        theta = pack(start).astype(X.dtype)
        gradient = np.empty_like(theta)
        parameters, gradients = unpack(theta, start), unpack(gradient, start)
        W, b, c, U, d = parameters
        # On centred inputs, a step in W does not push every example the same way.
        centre = sigmoid(b)
        sampler = partial(
            label_units.negative_phase,
            parameters,
            k=check_integer(self.k, "k"),
            centre=centre,
            binary=weight > 0 and is_binary(X),
            rng=rng,
        )

        def objective(batch: Array) -> tuple[float, Array]:
            rows = X.take(batch, axis=0)  # quicker than indexing
            rows -= centre
            loss = label_units.hybrid_gradient(
                parameters,
                rows,
                labels[batch],
                gradients,
                discriminative=self.objective != "generative",
                generative_weight=weight,
                sampler=sampler,
            )
            if alpha:
                gradients[0] += alpha * W
            return loss, gradient

        with progress(self.verbose, n_epochs) as callback:
            self.history_ = adam(
                objective,
                theta,
                len(X),
                learning_rate=rate,
                batch_size=batch_size,
                n_epochs=n_epochs,
                rng=rng,
                callback=callback,
            )
        odds[kept] = b
        self._keep(widen(W, kept, len(odds)), odds, c - W @ centre, U, d)
        return self.history_[-1]

    def _start(
        self, odds: Array, labels: Array, rng: np.random.Generator
    ) -> list[Array]:
        """Start from independent inputs and labels, with hidden units nearly off.

        A unit that is rarely on learns a part of one class, which generalises
        better than the features of units that start half on. A narrow layer starts
        with about one unit on, and larger label weights, or it would barely move.
        """
        H, D = check_integer(self.n_hidden, "n_hidden"), len(odds)
        W = rng.standard_normal((H, D), odds.dtype) / math.sqrt(D)
        U = rng.normal(scale=np.clip(10 / H, 0.1, 1), size=(H, len(self.classes_)))
        d = np.log(np.bincount(labels) / len(labels))
        return [W, odds, np.full(H, -min(4, math.log(H))), U, d]

    def _keep(self, W: Array, *others: Array) -> None:
        self.W_, self.b_, self.c_, self.U_, self.d_ = (
            array.astype(W.dtype) for array in (W, *others)
        )
        self.n_parameters_ = W.size + self.c_.size + self.U_.size + self.d_.size
        # An example has H K factors: hold about a million at a time.
        self._chunk_size = min(max(2**20 // self.U_.size, 16), 512)

    def _scores(self, X: Array) -> Array:
        W, c, U, d = (
            np.asarray(array, X.dtype) for array in (self.W_, self.c_, self.U_, self.d_)
        )
        a = matmul(W, X.reshape(len(X), -1).T).T
        a += c
        return label_units.label_scores(a, U)[0] + d
