r"""The mathematics of an RBM with label units; see :ref:`ch-class-rbm`.

Its energy is :math:`-\mathbf{h}^\top (\mathbf{W}\mathbf{x} + \mathbf{c}
+ \mathbf{U}\mathbf{y}) - \mathbf{b}^\top\mathbf{x} - \mathbf{d}^\top\mathbf{y}`,
with a one-hot label :math:`\mathbf{y}`.
"""

from collections.abc import Callable, Sequence

import numpy as np

from . import gibbs, layers
from .columns import column_sums
from .functions import Array, cross_entropy, sigmoid, softmax, softplus
from .thin_products import matmul

#: Past this size of a label weight, a single factor strains float32.
LARGEST_FACTOR_WEIGHT = 30


def label_scores(a: Array, U: Array) -> layers.Result:
    r"""Score each class by a product of H factors, in logarithms: a layer.

    Parameters
    ----------
    a : ndarray of shape (T, H)
        Activations :math:`\mathbf{W}\mathbf{x} + \mathbf{c}`.
    U : ndarray of shape (H, K)
        Label weights.

    Returns
    -------
    scores : ndarray of shape (T, K)
        :math:`\sum_i \ln(e^{U_{ik}} \sigma(a_i) + \sigma(-a_i))`.
    backward : callable
        The backward rule. It reuses memory, so call it once only.
    """
    largest = float(np.abs(U).max(initial=0.1))
    if not largest <= LARGEST_FACTOR_WEIGHT:
        return softplus_scores(a, U)
    g = layers.complementary_basis(a)[0].transpose(1, 2, 0)  # (H, 2, T)
    u = np.ones((*U.shape, 2), a.dtype)
    u[:, :, 0] = exp_U = np.exp(U)
    factors = u @ g  # (H, K, T)
    # A factor lies between 1 and exp(U), so this many can share a logarithm.
    n = int(80 / largest)
    products = [factors[i : i + n].prod(axis=0) for i in range(0, len(U), n)]

    def backward(delta: Array) -> tuple:
        # p(h_i = 1 | x, k) is exp(U) σ(a) over the factor.
        ratios, on = np.divide(delta.T, factors, out=factors), g[:, 0]
        da = (exp_U[:, None] @ ratios)[:, 0] * on
        return da.T, (ratios @ on[:, :, None])[:, :, 0] * exp_U

    return np.log(products).sum(axis=0).T, backward


def softplus_scores(a: Array, U: Array) -> layers.Result:
    """Do the work of `label_scores` more slowly, for weights of any size."""
    shifted = a[:, :, None] + U

    def backward(delta: Array) -> tuple:
        errors = delta[:, None] * sigmoid(shifted)
        return errors.sum(axis=2), errors.sum(axis=0)

    return (softplus(shifted) - softplus(a)[:, :, None]).sum(axis=1), backward


def negative_phase(
    parameters: Sequence[Array],
    Q: Array,
    *,
    k: int,
    centre: Array,
    binary: bool,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array]:
    """Take k Gibbs steps, with the label drawn from a softmax.

    Parameters
    ----------
    parameters : sequence of ndarray
        W (H, D), b (D,), c (H,), U (H, K) and d (K,), for inputs less `centre`.
    Q : ndarray of shape (T, H)
        The hidden means to start from.
    k : int
    centre : ndarray of shape (D,)
    binary : bool
        Whether to draw the inputs, or keep their means. Grey data needs means:
        zeros and ones would differ from it whatever the model had learnt.
    rng : numpy.random.Generator

    Returns
    -------
    X, labels, Q : ndarray of shapes (T, D), (T,) and (T, H)
        Inputs less `centre`, their labels and their hidden means.
    """
    W, b, c, U, d = parameters
    for _ in range(k):
        hidden = gibbs.bernoulli(Q, rng)
        a = gibbs.activations(W.T, b, hidden)
        X = gibbs.draw_units(a, rng) if binary else sigmoid(a, out=a)
        X -= centre
        labels = gibbs.draw_one_of(softmax(hidden @ U + d), rng)
        Q = gibbs.hidden_means(W, c + U.T[labels], X)
    return X, labels, Q


def hybrid_gradient(
    parameters: Sequence[Array],
    X: Array,
    labels: Array,
    out: Sequence[Array],
    *,
    discriminative: bool = True,
    generative_weight: float = 0.0,
    sampler: Callable[[Array], tuple[Array, Array, Array]] | None = None,
) -> float:
    r"""Differentiate the mean of :math:`-\ln p(y|x) - \lambda \ln p(x, y)`.

    Parameters
    ----------
    parameters : sequence of ndarray
        W (H, D), b (D,), c (H,), U (H, K) and d (K,).
    X : ndarray of shape (T, D)
    labels : ndarray of int, shape (T,)
    out : sequence of ndarray, shaped like `parameters`
        Receives the gradient.
    discriminative : bool
        Whether to keep the first term.
    generative_weight : float
        :math:`\lambda`.
    sampler : callable, optional
        Needed by the second term: `negative_phase`, as a function of `Q`.

    Returns
    -------
    float
        The mean of :math:`-\ln p(y|x)`, whichever terms are kept.
    """
    W, _, c, U, d = parameters
    dW, db, dc, dU, dd = out
    a = matmul(W, X.T).T  # quicker than X @ W.T for a wide layer
    a += c
    scores, backward = label_scores(a, U)
    loss, delta = cross_entropy(scores + d, labels)
    db[:] = dU[:] = dd[:] = 0
    if discriminative:
        da, dU[:] = backward(delta)
        dd[:] = delta.sum(axis=0)
    if generative_weight and sampler:
        Q = sigmoid(a + U.T[labels])
        X_model, labels_model, Q_model = sampler(Q)
        # Stacked, all the terms share one product with the inputs.
        weights = np.repeat(np.array([-1, 1], X.dtype), len(X))
        weights *= generative_weight / len(X)
        errors = np.concatenate([Q, Q_model]) * weights[:, None]
        Y = np.eye(len(d), dtype=X.dtype)[np.concatenate([labels, labels_model])]
        dU += errors.T @ Y
        dd += weights @ Y
        if discriminative:
            errors[: len(X)] += da
        X, da = np.concatenate([X, X_model]), errors
        db += weights @ X
    np.matmul(da.T, X, out=dW)
    dc[:] = column_sums(da)
    return loss


def rbm_to_tmlp(U: Array, d: Array) -> Array:
    """Turn label weights (H, K) and offsets (K,) into TMLP factors (K, 1, H, 2).

    Each of a class's H factors takes an equal share of its offset. The result is
    in float64.
    """
    logarithms = np.stack([U.T, np.zeros(U.T.shape)], axis=2)
    logarithms += d.astype(np.float64)[:, None, None] / len(U)
    if (largest := np.abs(logarithms).max()) > 700:
        raise ValueError(
            f"A factor would be exp(±{largest:.0f}), which float64 cannot hold; "
            "keep this model as an RBM, which works with logarithms."
        )
    return np.exp(logarithms)[:, None]


def tmlp_to_rbm(factors: Array) -> tuple[Array, Array]:
    """Turn positive TMLP factors (K, 1, H, 2) into U (H, K) and d (K,)."""
    if factors.ndim != 4 or factors.shape[1::2] != (1, 2):
        raise ValueError(
            "factors must have shape (classes, 1, hidden, 2), for rank one and the "
            f"basis [σ(a), σ(-a)], but has {factors.shape}."
        )
    if (others := factors[~((factors > 0) & (factors < np.inf))]).size:
        raise ValueError(
            f"factors holds {others[0]:g}, but only a tensor network whose "
            "factors are all positive and finite is an RBM."
        )
    on, off = np.log(factors[:, 0]).T
    return on - off, off.sum(axis=0)
