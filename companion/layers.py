"""Layers: functions that return their output and their backward rule.

A layer is called as ``output, backward = layer(x, *weights)``, with one example in
each row of ``x``. Given ``delta``, the gradient of a loss with respect to the output,
``backward(delta)`` returns a tuple: the gradient with respect to ``x``, then one
gradient for each weight. No layer modifies its arguments.

>>> h, backward = relu(np.array([[-1.0, 2.0]]))
>>> h, backward(np.array([[5.0, 7.0]]))
(array([[0., 2.]]), (array([[0., 7.]]),))
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from . import functions
from .columns import column_sums
from .thin_products import matmul

Backward = Callable[[np.ndarray], tuple]
Result = tuple[np.ndarray, Backward]
Layer = Callable[..., Result]


def affine(
    x: np.ndarray,
    W: np.ndarray,
    c: np.ndarray | None = None,
    *,
    input_gradient: bool = True,
) -> Result:
    """Compute a = Wx + c, or a = Wx without a bias.

    Parameters
    ----------
    x : ndarray of shape (T, D)
    W : ndarray of shape (H, D)
    c : ndarray of shape (H,), optional
    input_gradient : bool
        If False the gradient for x is None. A first layer does not need it, and
        saves a third of its work.
    """
    a = matmul(x, W.T)
    if c is not None:
        a += c

    def backward(delta: np.ndarray) -> tuple:
        dx = delta @ W if input_gradient else None
        dW = matmul(delta.T, x)
        return (dx, dW) if c is None else (dx, dW, column_sums(delta))

    return a, backward


# Activations act entry by entry, so the output has the shape of the input.


def logistic(a: np.ndarray) -> Result:
    """Compute σ(a) = 1 / (1 + exp(-a))."""
    h = functions.sigmoid(a)
    return h, lambda delta: (delta * h * (1 - h),)


def relu(a: np.ndarray) -> Result:
    """Compute max(a, 0). The slope at zero is taken to be zero."""
    h = np.maximum(a, np.zeros(a.shape, a.dtype))  # quicker than against a scalar
    return h, lambda delta: (delta * (a > 0),)


def softplus(a: np.ndarray) -> Result:
    """Compute ln(1 + exp(a)), whose slope is σ(a)."""
    return functions.softplus(a), lambda delta: (delta * functions.sigmoid(a),)


def softminus(a: np.ndarray) -> Result:
    """Compute ρ(a) = ln σ(a), whose slope is σ(-a) = exp(ρ(a) - a)."""
    h = functions.log_sigmoid(a)
    return h, lambda delta: (delta * np.exp(h - a),)


def exp(s: np.ndarray) -> Result:
    """Compute φ = exp(s), which turns a sum of logarithms into a product."""
    phi = np.exp(s)
    return phi, lambda delta: (delta * phi,)


# A basis maps activations of shape (T, H) to Q functions of each: (T, H, Q).


def complementary_basis(a: np.ndarray) -> Result:
    """Compute g(a) = [σ(a), σ(-a)]."""
    g = np.empty((2, *a.T.shape), np.result_type(a, 1.0)).T  # laid out as by _stack
    on, off = g[..., 0], g[..., 1]
    limit = functions.exp_limit(g)
    on[...] = a  # a plain copy changes the layout quickest
    np.exp(on.clip(-limit, limit, out=on), out=on)
    np.divide(1, on + 1, out=off)
    on *= off  # σ(a) = exp(a) σ(-a): one exponential serves both

    def backward(delta: np.ndarray) -> tuple:
        return ((delta[..., 0] - delta[..., 1]) * on * off,)

    return g, backward


def constant_basis(a: np.ndarray, activation: Layer = logistic) -> Result:
    """Compute g(a) = [σ(a), 1], or the same with another activation."""
    h, backward = activation(a)
    return _stack([h, np.ones_like(h)]), lambda delta: backward(delta[..., 0])


def diagonal_basis(a: np.ndarray, activation: Layer = logistic) -> Result:
    """Give unit i a vector of H ones, with its activation σ(a_i) in place i."""
    h, backward = activation(a)
    g = np.where(np.eye(a.shape[1], dtype=bool), h[..., None], 1)
    return g, lambda delta: backward(np.diagonal(delta, axis1=1, axis2=2))


def basis(*pairs: tuple[Callable, Callable]) -> Layer:
    """Make a basis layer from Q pairs (function, derivative).

    A function may return a scalar, as a constant does.

    >>> quadratic = basis((lambda a: 1, lambda a: 0), (np.square, lambda a: 2 * a))
    >>> quadratic(np.array([[3.0]]))[0]
    array([[[1., 9.]]])
    """
    return partial(_own_basis, pairs=pairs)


def _own_basis(a: np.ndarray, pairs: tuple[tuple[Callable, Callable], ...]) -> Result:
    def backward(delta: np.ndarray) -> tuple:
        slopes = _stack([np.full_like(a, derivative(a)) for _, derivative in pairs])
        return ((delta * slopes).sum(axis=2),)

    return _stack([np.full_like(a, function(a)) for function, _ in pairs]), backward


def _stack(parts: list[np.ndarray]) -> np.ndarray:
    """Stack on a new last axis, with examples adjacent in memory for `product`."""
    return np.array([part.T for part in parts]).T


def product(g: np.ndarray, U: np.ndarray) -> Result:
    """Compute z_k = Σ_r Π_i ⟨u_kri, g_i⟩, without forming any tensor of order H.

    Parameters
    ----------
    g : ndarray of shape (T, H, Q)
        The output of a basis.
    U : ndarray of shape (K, R, H, Q)
        The factors of K weight tensors of rank R. The output has shape (T, K).
    """
    K, R, H, Q = U.shape
    # With the unit first, each step is one small matrix product for each unit.
    g = g.transpose(1, 2, 0)  # (H, Q, T)
    u = U.reshape(K * R, H, Q).transpose(1, 0, 2)  # (H, KR, Q)
    factors = u @ g  # (H, KR, T)
    products = factors.prod(axis=0)  # (KR, T)

    def backward(delta: np.ndarray) -> tuple:
        dfactors = leave_one_out(factors, products, np.repeat(delta.T, R, axis=0))
        dg = u.transpose(0, 2, 1) @ dfactors
        dU = np.empty((K * R, H, Q), dfactors.dtype)
        np.matmul(dfactors, g.transpose(0, 2, 1), out=dU.transpose(1, 0, 2))
        return dg.transpose(2, 0, 1), dU.reshape(U.shape)

    return products.reshape(K, R, -1).sum(axis=1).T, backward


def leave_one_out(
    factors: np.ndarray, products: np.ndarray, scale: np.ndarray | float = 1.0
) -> np.ndarray:
    """Return, for each i, ``scale`` times the product of every factor but the i-th.

    Parameters
    ----------
    factors : ndarray of shape (H, ...)
    products : ndarray of shape (...)
        Their product over the first axis.
    scale : float or ndarray of shape (...)
    """
    if np.abs(products).min() > np.finfo(products.dtype).tiny ** 0.75:
        return (scale * products) / factors
    # A factor is zero or a product underflows: multiply what comes before each
    # factor by what comes after it. These loops are faster than np.cumprod.
    others = np.empty_like(factors)
    others[0] = scale
    for i in range(1, len(factors)):
        others[i] = others[i - 1] * factors[i - 1]
    after = factors[-1]
    for i in reversed(range(len(factors) - 1)):
        others[i] *= after
        after = after * factors[i]
    return others


# Layers for variants of the log-domain network.


def log_complementary_basis(a: np.ndarray) -> Result:
    """Compute [ln σ(a), ln σ(-a)], of shape (T, H, 2)."""
    on, backward_on = softminus(a)
    off, backward_off = softminus(-a)
    return _stack([on, off]), lambda delta: (
        backward_on(delta[..., 0])[0] - backward_off(delta[..., 1])[0],
    )


def flatten(g: np.ndarray) -> Result:
    """Lay the basis values of each example in one row: (T, H, Q) to (T, HQ)."""
    return g.reshape(len(g), -1), lambda delta: (delta.reshape(g.shape),)


def max_pool(s: np.ndarray, mask: np.ndarray) -> Result:
    """Compute z_k, the largest s_m among those that row k of the mask selects.

    Parameters
    ----------
    s : ndarray of shape (T, P)
    mask : ndarray of shape (K, P)
        Zeros and ones. It is not learnt: fix it with
        ``functools.partial(max_pool, mask=mask)``.
    """
    if not np.any(mask, axis=1).all():
        raise ValueError("mask has a row of zeros; each row must select an input.")
    # Not s * mask: log-products are negative, so a zero would always win.
    z, backward = maximum(np.where(mask, s[:, None, :], -np.inf))
    return z, lambda delta: (backward(delta)[0].sum(axis=1),)


def maxout(h: np.ndarray, Theta: np.ndarray) -> Result:
    """Compute z_k = max_m ⟨θ_km, h⟩ for h of shape (T, H), Theta of (K, P, H)."""
    K, P, H = Theta.shape
    s, backward_affine = affine(h, Theta.reshape(K * P, H))
    z, backward_maximum = maximum(s.reshape(-1, K, P))

    def backward(delta: np.ndarray) -> tuple:
        (ds,) = backward_maximum(delta)
        dh, dTheta = backward_affine(ds.reshape(s.shape))
        return dh, dTheta.reshape(Theta.shape)

    return z, backward


def maximum(s: np.ndarray) -> Result:
    """Take the maximum over the last axis. Its first winner gets the gradient."""

    def backward(delta: np.ndarray) -> tuple:
        winners = s.argmax(axis=-1)[..., None] == np.arange(s.shape[-1])
        return (delta[..., None] * winners,)

    return s.max(axis=-1), backward


def contrast(z: np.ndarray) -> Result:
    """Turn the scores of two classes, (T, 2), into one logit z_2 - z_1, (T, 1)."""
    return z[:, 1:] - z[:, :1], lambda delta: (np.hstack([-delta, delta]),)
