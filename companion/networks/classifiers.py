"""Networks as estimators: any labels, inputs in any units."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from ..base import Classifier, make_generator
from ..checks import check_integer
from ..columns import widen
from ..functions import Array
from ..layers import affine, contrast
from .architectures import bet, mlp, tmlp
from .network import Network, Parameter
from .rescaling import Rescaled

Builder = Callable[[int, int, np.random.Generator], Network]


# Dataclasses write each __init__, so the training settings are listed only once.
@dataclass(repr=False, eq=False)
class _TrainedNetwork(Classifier):
    _: KW_ONLY
    alpha: float = 1e-4
    solver: str = "adam"
    learning_rate: float = 0.01
    batch_size: int = 128
    n_epochs: int | None = None
    n_init: int = 1
    random_state: Any = None
    verbose: bool = False

    def _build(self, D: int, K: int, rng: np.random.Generator) -> Network:
        raise NotImplementedError

    def _check_values(self, X: Array, name: str = "X") -> None:
        """Leave this to `Rescaled` and the first layer, which read X anyway."""

    def _fit(self, X: Array, labels: Array) -> float:
        rng = make_generator(self.random_state)
        networks = [
            self._build(X[0].size, len(self.classes_), rng)
            for _ in range(check_integer(self.n_init, "n_init"))
        ]
        has_bias = len(networks[0].parameters[0]) == 2
        Z = Rescaled(X, centre=has_bias, compact=True)
        for network in networks:
            _keep_inputs(network.parameters[0][0], Z.kept)
            network.fit(
                Z,
                labels,
                alpha=self.alpha,
                solver=self.solver,
                learning_rate=self.learning_rate,
                batch_size=self.batch_size,
                n_epochs=self.n_epochs,
                random_state=rng,
                verbose=self.verbose,
            )
        network = min(networks, key=lambda trained: trained.history[-1])
        loss = network.history[-1] - network.penalty(self.alpha)
        # Put back the constant inputs, and fold in the change of units.
        _restore_inputs(network.parameters[0][0], Z.kept, X[0].size)
        W, c = network.weights[:2] if has_bias else (network.weights[0], 0)
        W *= Z.scale
        c -= W @ Z.shift
        self.network_, self.weights_ = network, network.weights
        self.filters_ = W.reshape(len(W), *X.shape[1:]).copy()
        self.n_parameters_, self.history_ = network.n_parameters, network.history
        return loss

    def _scores(self, X: Array) -> Array:
        return self.network_._scores(X.reshape(len(X), -1))


@dataclass(repr=False, eq=False)
class NetworkClassifier(_TrainedNetwork):
    """A classifier made of any `Network` whose first layer is affine.

    `fit` rescales the inputs (see `Rescaled`), trains, and folds the change of
    units into the first layer. See :ref:`ch-networks`.

    Parameters
    ----------
    build : callable
        ``build(D, K, rng)`` returns a new `Network` from D inputs to K scores.
    alpha : float
        The strength of the ridge, on the weights of the rescaled problem. Biases
        are not penalised.
    solver : {"adam", "lbfgs"}
        Minibatch Adam with cosine decay, or full-batch L-BFGS for small problems.
    learning_rate : float
        Adam's first rate. Wide layers take a share of it: see `Parameter`.
    batch_size : int
        Examples in each of Adam's updates.
    n_epochs : int, optional
        Adam's passes through the data: by default 20, or enough for 2,000 updates.
        For L-BFGS, the most steps: by default 500.
    n_init : int
        How many starts to train; the one with the lowest objective is kept. A
        network of very few units has poor local minima, and gains from several.
    random_state : int, numpy.random.Generator or None
        Draws the initial weights and the batches.
    verbose : bool
        Whether to show a progress bar.

    Attributes
    ----------
    network_ : Network
        The trained network. It takes inputs in their original units.
    weights_ : list of ndarray
        Its weights, first layer first.
    filters_ : ndarray of shape (H, D) or (H, M, N)
        The first layer's weights, each row shaped like an example.
    history_ : list of float
        The objective J during each epoch, or after each L-BFGS step.
    n_parameters_ : int
    classes_ : ndarray of shape (K,)

    Examples
    --------
    >>> from companion.datasets import make_mixture
    >>> def soft_bet(D, K, rng):
    ...     return bet((D, 6, 8, K), mu=1e-4, random_state=rng)
    >>> X, y = make_mixture(600, random_state=0)
    >>> NetworkClassifier(soft_bet, random_state=0).fit(X, y).score(X, y) > 0.95
    True
    """

    build: Builder

    def _build(self, D: int, K: int, rng: np.random.Generator) -> Network:
        network = self.build(D, K, rng)
        if not isinstance(network, Network) or network.layers[0] is not affine:
            raise ValueError("build must return a Network whose first layer is affine.")
        n_scores = network.scores(np.zeros((1, D))).shape[1]
        if max(n_scores, 2) != K:
            raise ValueError(f"The network gives {n_scores} scores for {K} classes.")
        return Network(network.steps)  # a copy, in case build keeps the original


@dataclass(repr=False, eq=False)
class MLPClassifier(_TrainedNetwork):
    r"""Multilayer perceptron; see :ref:`ch-networks`.

    With one hidden layer the scores are
    :math:`\mathbf{z} = \mathbf{U} g(\mathbf{W}\mathbf{x} + \mathbf{c}) + \mathbf{d}`,
    and ``weights_`` is ``[W, c, U, d]``. Two classes share one score.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int
    activation : {"relu", "logistic", "softplus"}
    first_bias : bool
        If False there is no c, and the inputs are not centred.
    alpha, solver, learning_rate, batch_size, n_epochs, n_init, random_state, verbose
        As in `NetworkClassifier`, which also lists the fitted attributes.

    Examples
    --------
    >>> from companion.datasets import make_mixture
    >>> X, y = make_mixture(600, random_state=0)
    >>> model = MLPClassifier(6, "logistic", random_state=0).fit(X, y)
    >>> model.n_parameters_, model.score(X, y) > 0.95
    (39, True)
    """

    hidden_layer_sizes: int | Sequence[int] = (128,)
    activation: str = "relu"
    _: KW_ONLY
    first_bias: bool = True

    def _build(self, D: int, K: int, rng: np.random.Generator) -> Network:
        sizes = _sizes(D, self.hidden_layer_sizes, K if K > 2 else 1)
        return mlp(sizes, self.activation, first_bias=self.first_bias, random_state=rng)


@dataclass(repr=False, eq=False)
class TMLPClassifier(_TrainedNetwork):
    r"""Tensor-based multilayer perceptron; see :ref:`ch-tmlp`.

    With one hidden layer and :math:`\mathbf{a} = \mathbf{W}\mathbf{x} + \mathbf{c}`
    the scores are
    :math:`z_k = \sum_r \prod_i \langle \mathbf{u}_{kri}, \mathbf{g}(a_i) \rangle`,
    and ``weights_`` is ``[W, c, U]``, with U of shape (K, R, H, Q). Two classes have
    a tensor each, as one product can hardly change its sign.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int
    rank : int
        R, the number of products in each score.
    basis : str, sequence of pairs or callable
        "complementary" is [σ(a), σ(-a)]; "constant" is [σ(a), 1]; "diagonal" gives
        unit i a vector of H ones with σ(a) in place i. Or your own: a list of pairs
        (function, derivative), or a layer from shape (T, H) to (T, H, Q). For a wide
        layer, the functions should be bounded and able to add up to a constant.
    first_bias : bool
        If False there is no c, and the inputs are not centred.
    alpha, solver, learning_rate, batch_size, n_epochs, n_init, random_state, verbose
        As in `NetworkClassifier`, which also lists the fitted attributes. The ridge
        on U is centred where each factor is one.

    Examples
    --------
    >>> from companion.datasets import make_mixture
    >>> X, y = make_mixture(600, random_state=0)
    >>> model = TMLPClassifier(3, rank=2, random_state=0).fit(X, y)
    >>> model.n_parameters_, model.score(X, y) > 0.95
    (45, True)
    """

    hidden_layer_sizes: int | Sequence[int] = (128,)
    rank: int = 2
    basis: Any = "complementary"
    _: KW_ONLY
    first_bias: bool = True

    def _build(self, D: int, K: int, rng: np.random.Generator) -> Network:
        sizes = _sizes(D, self.hidden_layer_sizes, K)
        network = tmlp(
            sizes, self.rank, self.basis, first_bias=self.first_bias, random_state=rng
        )
        return network if K > 2 else Network([*network.steps, contrast])


@dataclass(repr=False, eq=False)
class BETClassifier(_TrainedNetwork):
    r"""Basis expansion by tensor products (BET-NN); see :ref:`ch-bet`.

    With one pair of hidden layers and
    :math:`\mathbf{a} = \mathbf{W}\mathbf{x} + \mathbf{c}` the scores are
    :math:`z_k = d_k + \sum_m U_{km} \prod_i \sigma(a_i)^{\gamma_{mi}}`, and
    ``weights_`` is ``[W, c, Gamma, U, d]``. Both solvers keep the exponents at zero
    or above, so each product lies in [0, 1]. Two classes share one score.

    Parameters
    ----------
    hidden_layer_sizes : sequence of int
        Pairs (H, P): the sizes of a log layer and of a product layer.
    first_bias : bool
        If False there is no c, and the inputs are not centred.
    alpha, solver, learning_rate, batch_size, n_epochs, n_init, random_state, verbose
        As in `NetworkClassifier`, which also lists the fitted attributes.

    Examples
    --------
    >>> from companion.datasets import make_mixture
    >>> X, y = make_mixture(600, random_state=0)
    >>> model = BETClassifier((6, 8), random_state=0).fit(X, y)
    >>> W, c, Gamma, U, d = model.weights_
    >>> Gamma.shape, bool(Gamma.min() >= 0), model.score(X, y) > 0.95
    ((8, 6), True, True)
    """

    hidden_layer_sizes: Sequence[int] = (100, 100)
    _: KW_ONLY
    first_bias: bool = True

    def _build(self, D: int, K: int, rng: np.random.Generator) -> Network:
        sizes = _sizes(D, self.hidden_layer_sizes, K if K > 2 else 1)
        return bet(sizes, first_bias=self.first_bias, random_state=rng)


def _keep_inputs(W: Parameter, kept: Array) -> None:
    if W.centre is not None:
        W.centre = np.broadcast_to(W.centre, W.value.shape).take(kept, axis=1)
    W.value = W.value.take(kept, axis=1)


def _restore_inputs(W: Parameter, kept: Array, D: int) -> None:
    W.value = widen(W.value, kept, D)
    if W.centre is not None:
        W.centre = widen(W.centre, kept, D)


def _sizes(D: int, hidden: Any, K: int) -> tuple[int, ...]:
    sizes = hidden if np.iterable(hidden) else [hidden]
    return D, *(check_integer(size, "Each of hidden_layer_sizes") for size in sizes), K
