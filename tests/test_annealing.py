"""AIS against the exact ln Z, above all where the textbook version fails."""

import numpy as np
import pytest
from scipy.special import expit

from companion import RBM, Estimate, annealing, datasets
from companion.reference import enumeration
from companion.studies.ais_accuracy import train_plain_cd


@pytest.fixture(scope="module")
def digits():
    return (datasets.load_mnist()[0] > 0.5).reshape(-1, 784).astype(np.float32)


@pytest.fixture(scope="module")
def hard(digits):
    rbm = train_plain_cd(digits, n_hidden=20, n_epochs=50, seed=2)
    return rbm, rbm.log_partition()


@pytest.mark.parametrize("n_steps", [1, 2, 10])
def test_weights_are_unbiased_for_any_base_and_any_number_of_steps(n_steps):
    rng = np.random.default_rng(0)
    machine = [rng.normal(size=shape) for shape in [(3, 4), 4, 3]]
    base = rng.uniform(0.2, 0.8, size=(3, 4)), np.array([0.7, 0.2, 0.1])
    log_weights = annealing.anneal(*machine, *base, n_steps, 100_000, rng)
    ratios = np.exp(log_weights - enumeration.log_partition(*machine))
    standard_error = ratios.std() / np.sqrt(len(ratios))
    assert abs(ratios.mean() - 1) < 4 * standard_error < 0.06


@pytest.mark.parametrize("name", ["rbm", "rbm_extreme"])
def test_reference_models(reference, name):
    rbm = RBM.from_parameters(**reference[name]["params"])
    estimate = rbm.estimate_log_partition(n_chains=400, random_state=0)
    assert estimate.reliable
    assert estimate.low < reference[name]["expected"]["log_Z"] < estimate.high
    assert estimate.high - estimate.low < 0.2


def test_a_model_without_weights_is_reliable_despite_rounding():
    rbm = RBM.from_parameters(np.zeros((2, 3), np.float32), np.zeros(3), np.zeros(2))
    estimate = rbm.estimate_log_partition(n_steps=5, base=[0.5] * 3, random_state=0)
    assert estimate.reliable
    assert estimate.value == pytest.approx(5 * np.log(2))


def test_the_default_finds_the_mode_that_the_textbook_misses(hard):
    rbm, log_Z = hard
    estimate = rbm.estimate_log_partition(random_state=0)
    assert estimate.reliable
    assert abs(estimate.value - log_Z) < 0.6
    assert log_Z - 0.5 < estimate.lower_bound <= log_Z + 1e-9


def test_the_textbook_is_wrong_looks_sure_and_is_flagged(hard, digits):
    rbm, log_Z = hard
    estimate = rbm.estimate_log_partition(
        n_steps=1000, n_chains=100, base=expit(rbm.b_), random_state=0
    )
    assert estimate.high < log_Z - 5
    assert estimate.effective_size > 20
    assert not estimate.reliable
    with pytest.warns(UserWarning, match="not reliable"):
        rbm.score_samples(digits[:2], estimate)


def test_a_wide_model_keeps_the_modes_when_it_needs_them(hard):
    rbm, log_Z = hard
    W, c = np.pad(rbm.W_, [(0, 40), (0, 0)]), np.pad(rbm.c_, (0, 40))
    wide = RBM.from_parameters(W, rbm.b_, c)  # each idle unit doubles Z
    estimate = wide.estimate_log_partition(n_steps=400, n_chains=100, random_state=0)
    assert estimate.value == pytest.approx(log_Z + 40 * np.log(2), abs=1)


def test_a_model_with_many_modes(digits):
    rbm = RBM(16, k=1, n_epochs=50, random_state=0).fit(digits)
    estimate = rbm.estimate_log_partition(random_state=0)
    assert estimate.reliable
    assert abs(estimate.value - rbm.log_partition()) < 1


def test_a_wide_model_whose_mass_is_in_no_single_state():
    rng = np.random.default_rng(0)
    rbm = RBM.from_parameters(*(0.3 * rng.normal(size=s) for s in [(200, 12), 12, 200]))
    estimate = rbm.estimate_log_partition(n_steps=300, random_state=0)
    assert estimate.lower_bound < estimate.value - 20
    assert estimate.value == pytest.approx(rbm.log_partition(), abs=0.2)


def test_one_dominant_weight_is_unreliable():
    estimate = Estimate.from_weights(np.array([1000.0] + 99 * [980.0]), lower_bound=0)
    assert estimate.effective_size == pytest.approx(1)
    assert estimate.value == pytest.approx(1000 - np.log(100))
    assert not estimate.reliable


def test_chains_are_added_only_while_they_are_needed(reference, hard):
    easy = RBM.from_parameters(**reference["rbm"]["params"])
    settings = {"n_steps": 10, "random_state": 0}
    assert len(easy.estimate_log_partition(**settings).log_weights) == 100
    lost = hard[0].estimate_log_partition(base=np.full(784, 0.5), **settings)
    assert len(lost.log_weights) == 800
    assert easy.estimate_log_partition(**settings) == easy.estimate_log_partition(
        **settings
    )


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_steps", 0), ("n_chains", 1), ("base", [0.5] * 3), ("base", [0, 0.5, 0.5, 1])],
)
def test_bad_settings_are_named(reference, name, value):
    rbm = RBM.from_parameters(**reference["rbm"]["params"])
    with pytest.raises(ValueError, match=name):
        rbm.estimate_log_partition(**{name: value})
