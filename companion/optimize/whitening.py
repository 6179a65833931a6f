"""A change of variables that makes a long, narrow valley round."""

import numpy as np

from ..functions import Array

#: A typical p(1 - p) near the optimum: the loss curves as this times the covariance.
_CURVATURE = 0.03

#: An intercept's whitening: its feature is always one.
INTERCEPT_SCALE = _CURVATURE**-0.5

#: With more features than this, only the leading directions are flattened: a dozen,
#: or one for every twenty examples.
_MOST_FEATURES = 128


class Whitening:
    r"""Weights :math:`\mathbf{w} = \mathbf{P}\mathbf{u}` that are easy to fit.

    The Hessian of a penalised linear model is roughly
    :math:`\mathbf{H} = c\,\mathbf{X}^\top\mathbf{X}/T + \alpha\mathbf{I}`, and
    :math:`\mathbf{P}^\top\mathbf{H}\mathbf{P}` is roughly the identity. A poor
    estimate costs steps, but does not move the minimum.

    Parameters
    ----------
    sample : ndarray of shape (T, D)
        A few hundred examples are enough.
    alpha : float or ndarray of shape (D,)
        The strength of the ridge penalty.
    """

    def __init__(self, sample: Array, alpha: float | Array) -> None:
        T, D = sample.shape
        # First undo the features' units. Extremes tell them better than variances,
        # which would also blow up pixels that are merely rare.
        unit = np.abs(sample).max(axis=0).astype(float)
        relative = np.sqrt(alpha / np.max(alpha)) if np.ndim(alpha) else 1
        unit = np.where(unit > 0, unit, relative * (unit.max() or 1))
        S, ridge = sample / unit.astype(sample.dtype), alpha / unit**2
        scale = (max(_CURVATURE * float(np.vdot(S, S)) / S.size, 1e-12) + ridge) ** -0.5
        S *= (scale * np.sqrt(_CURVATURE / T)).astype(S.dtype)
        ridge = ridge * scale**2

        # Then shrink the directions in which the objective curves most. A product
        # with the covariance turns any few examples towards the leading ones.
        if D <= _MOST_FEATURES:
            basis = np.eye(D)
            projected = S.astype(float)
        else:
            leading = S[:: min(1 + T // 13, 20)] @ S.T @ S
            basis = np.linalg.qr(leading.T.astype(float))[0]
            projected = (S @ basis.astype(S.dtype)).astype(float)
        hessian = projected.T @ projected + (basis.T * ridge) @ basis
        curvatures, directions = np.linalg.eigh(hessian)
        curvatures = np.maximum(curvatures, 1e-6 * max(curvatures[-1], 1))
        rest = 1.0 if D <= _MOST_FEATURES else max(curvatures[0], 1.0)
        V = basis @ directions
        self._scale = (scale / unit / np.sqrt(rest)).astype(sample.dtype)
        self._V = V.astype(sample.dtype)
        self._change = (V * (np.sqrt(rest / curvatures) - 1)).T.astype(sample.dtype)

    def weights(self, u: Array) -> Array:
        """Apply P to each row of `u`, of shape (..., D)."""
        return (u + u @ self._V @ self._change) * self._scale

    def gradient(self, g: Array) -> Array:
        """Turn gradients in w, of shape (..., D), into gradients in u."""
        g = g * self._scale
        return g + g @ self._V @ self._change
