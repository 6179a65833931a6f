"""The short cuts of RBM training, against enumeration and against doing without."""

from unittest.mock import patch

import numpy as np
import pytest
from scipy.special import expit

from companion import RBM, columns, rbm_training
from companion.reference import enumeration


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_chains_that_share_noise_each_take_an_exact_step(dtype):
    # Both layers are wider than the lag, so the chains' windows overlap.
    rng = np.random.default_rng(0)
    H, D, S = 10, 20, 200_000
    stack, q = rng.normal(scale=0.7, size=(H + 1, D)), rng.random(H)
    V = np.empty((S, D), dtype)
    Q = np.tile(q, (S, 1)).astype(dtype)
    rbm_training.draw_visible(stack.astype(dtype), Q, rng, out=V)

    hidden = enumeration.binary_states(H)
    law = np.where(hidden, q, 1 - q).prod(axis=1)
    means = expit(hidden @ stack[:-1] + stack[-1])
    pairs = (means.T * law) @ means  # units are independent, given the hidden ones
    np.fill_diagonal(pairs, law @ means)
    np.testing.assert_allclose(V.T @ V / S, pairs, atol=0.006)


def test_sharing_adds_no_noise_to_the_mean_of_one_unit():
    rng, V, means = np.random.default_rng(0), np.empty((100, 50)), []
    for _ in range(2000):
        rbm_training.draw_visible(np.zeros((2, 50)), np.zeros((100, 1)), rng, out=V)
        means.append(V.mean(axis=0))
    np.testing.assert_allclose(np.var(means, axis=0), 0.25 / 100, rtol=0.15)


@pytest.mark.parametrize("n_copies", [1, 100])
def test_a_unit_that_is_never_on_ends_as_if_it_had_been_trained(n_copies):
    V = np.tile([[1, 1, 0, 0, 0, 0], [0, 0, 0, 1, 1, 0]], (n_copies, 1))
    settings = {"method": "exact", "n_epochs": 2000, "batch_size": 200}
    rbm = RBM(2, random_state=0, **settings).fit(V)
    with patch.object(columns, "is_small", return_value=False):
        whole = RBM(2, random_state=0, **settings).fit(V)
    assert whole.W_[:, [2, 5]].all() and not rbm.W_[:, [2, 5]].any()
    assert rbm.n_parameters_ == whole.n_parameters_
    assert rbm.score(V) == pytest.approx(whole.score(V), abs=0.02)
    unseen = [[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]]
    assert rbm.score(unseen) == pytest.approx(whole.score(unseen), abs=0.3)
