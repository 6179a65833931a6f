"""The array formulae of the RBM, against enumeration and finite differences."""

import numpy as np
import pytest
from scipy.special import expit

from companion import gibbs
from companion.optimize import numerical_gradient
from companion.reference import enumeration


@pytest.fixture
def machine(reference):
    return [np.array(reference["rbm"]["params"][name]) for name in "Wbc"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", "CF")
def test_units_are_drawn_with_their_probabilities(dtype, order):
    # Beyond 5.5 a probability is finer than one byte, and only ties can get it right.
    a = np.array([-1e4, -8, -5.6, -1, 0, 0.004, 3, 5.6, 8, 1e4], dtype)
    n, p = 200_001, expit(a.astype(float))
    units = gibbs.draw_units(np.tile(a, (n, 1)).copy(order), np.random.default_rng(0))
    assert units.dtype == dtype
    assert set(np.unique(units)) == {0, 1}
    error = np.abs(units.mean(axis=0, dtype=float) - p)
    assert np.all(error <= 4 * np.sqrt(p * (1 - p) / n))


@pytest.mark.parametrize("n_chains", [500, 50_000])
def test_a_step_follows_the_transition_matrix(machine, n_chains):
    start = np.tile([0.0, 1, 0, 0], (n_chains, 1))
    V = gibbs.gibbs_step(*machine, start, np.random.default_rng(0))
    law = enumeration.transition_matrix(*machine)[enumeration.state_index(start[0])]
    error = np.abs(enumeration.state_frequencies(V) - law)
    assert np.all(error < 4 * np.sqrt(law / n_chains) + 1 / n_chains)
    assert (start == [0, 1, 0, 0]).all()


def test_log_odds_stay_finite_for_constant_units():
    V = np.array([[0.0, 1, 1], [0, 1, 0]])
    np.testing.assert_allclose(gibbs.log_odds(V), np.log([1 / 5, 5, 1]))


def test_statistics_are_the_slope_of_the_free_energy(machine):
    rng = np.random.default_rng(0)
    V, weights = rng.random((6, 4)), rng.normal(size=6)
    Q = gibbs.hidden_means(machine[0], machine[2], V)
    for index, found in enumerate(gibbs.statistics(V, Q, weights)):

        def total(value, index=index):
            changed = [*machine[:index], value, *machine[index + 1 :]]
            return -weights @ gibbs.free_energy(*changed, V)

        expected = numerical_gradient(total, machine[index])
        np.testing.assert_allclose(found, expected, atol=1e-7)


def test_centring_is_ascent_in_the_centred_parameters(machine):
    W, b, c = machine
    rng = np.random.default_rng(0)
    V, v_mean, q_mean = rng.random((4, 4)), rng.random(4), rng.random(3)
    weights = np.array([0.5, 0.5, -0.5, -0.5])

    def uncentre(theta):
        W, b, c = theta[:12].reshape(3, 4), theta[12:16], theta[16:]
        return W, b - q_mean @ W, c - W @ v_mean

    theta = np.concatenate([W.ravel(), b + q_mean @ W, c + W @ v_mean])
    slope = numerical_gradient(
        lambda theta: -weights @ gibbs.free_energy(*uncentre(theta), V), theta
    )
    Q = gibbs.hidden_means(W, c, V)
    step = gibbs.centred_statistics(np.vstack([V, v_mean]), Q, weights, q_mean)
    for found, expected in zip(step, uncentre(slope), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-7)
