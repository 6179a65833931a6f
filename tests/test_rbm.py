"""The RBM estimator: its values, its sampler, its training and its refusals."""

import pickle
import tracemalloc
from contextlib import contextmanager
from copy import deepcopy
from unittest.mock import patch

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import check_estimator

from companion import RBM, NotFittedError, TrainingWarning, datasets, rbm_training
from companion.checks import check_finite
from companion.reference import enumeration

BARS = datasets.make_bars_and_stripes()
brief = pytest.mark.filterwarnings("ignore::companion.TrainingWarning")


@pytest.fixture
def rbm(reference):
    return RBM.from_parameters(**reference["rbm"]["params"])


@pytest.fixture(scope="module")
def digits():
    return (datasets.load_mnist()[0] > 0.5).astype(np.float32)


def parameters(rbm):
    return rbm.W_, rbm.b_, rbm.c_


def flat(arrays):
    return np.concatenate([np.ravel(array) for array in arrays])


def first_step(case, V, **settings):
    """Return the first update of `fit`, made from the parameters of a case."""
    start = [np.array(case["params"][name]) for name in "Wbc"]

    settings = {"batch_size": len(V), "n_epochs": 1, "random_state": 0} | settings
    model = RBM(len(start[2]), learning_rate=1e-6, centring=False, **settings)
    with patch.object(rbm_training, "initial_parameters", return_value=deepcopy(start)):
        model.fit(V)
    return (flat(parameters(model)) - flat(start)) / 1e-6


@pytest.mark.parametrize("name", ["rbm", "rbm_extreme"])
def test_reference_values(reference, name):
    case = reference[name]
    rbm, V = RBM.from_parameters(**case["params"]), case["data"]["v"]
    found = {
        "log_Z": rbm.log_partition(),
        "free_energy": rbm.free_energy(V),
        "log_p": rbm.score_samples(V),
        "mean_log_p": rbm.score(V),
        "log_p_all_v": rbm.score_samples(enumeration.binary_states(len(V[0]))),
        "hidden_means": rbm.transform(V),
    }
    for key in found.keys() & case["expected"].keys():
        expected = case["expected"][key]
        np.testing.assert_allclose(found[key], expected, rtol=1e-12, atol=1e-12)


def test_energy_and_conditionals_match_enumeration(rbm):
    W, b, c = parameters(rbm)
    V, hidden = enumeration.binary_states(4), enumeration.binary_states(3)
    energies = rbm.energy(V.repeat(8, axis=0), np.tile(hidden, (16, 1)))
    np.testing.assert_allclose(energies, enumeration.energy_table(W, b, c).ravel())
    np.testing.assert_allclose(
        rbm.hidden_probabilities(V), enumeration.posterior(W, b, c) @ hidden
    )
    np.testing.assert_allclose(
        rbm.visible_probabilities(hidden), enumeration.posterior(W.T, c, b) @ V
    )


def test_samples_follow_the_model(rbm):
    # This also fails if the steps of a chain share their noise.
    V = rbm.sample(40_000, n_steps=20, random_state=0)
    expected = enumeration.marginal(*parameters(rbm))
    np.testing.assert_allclose(enumeration.state_frequencies(V), expected, atol=0.006)


@pytest.mark.parametrize("one_mask", [True, False])
def test_clamped_samples_follow_the_conditional(rbm, one_mask):
    start = np.tile([0, 1, 0, 0], (40_000, 1))
    mask = np.array([False, True, True, False])
    clamp = mask if one_mask else np.tile(mask, (len(start), 1))
    V = rbm.sample(start=start, clamp=clamp, n_steps=20, random_state=0)
    agrees = (enumeration.binary_states(4)[:, mask] == [1, 0]).all(axis=1)
    law = enumeration.marginal(*parameters(rbm)) * agrees
    assert (V[:, mask] == [1, 0]).all()
    found = enumeration.state_frequencies(V)
    np.testing.assert_allclose(found, law / law.sum(), atol=0.01)


@brief
@pytest.mark.parametrize(
    ("settings", "key", "copies", "tolerance"),
    [
        ({"method": "exact"}, "grad_mean_log_p", 1, 1e-8),
        ({"method": "cd", "k": 1}, "expected_cd1", 20_000, 0.008),
        ({"method": "cd", "k": 5}, "expected_cd5", 20_000, 0.008),
        ({"method": "pcd", "k": 20}, "grad_mean_log_p", 20_000, 0.008),
    ],
)
def test_the_mean_update_is_the_exact_one(reference, settings, key, copies, tolerance):
    case = reference["rbm"]
    step = first_step(case, np.tile(case["data"]["v"], (copies, 1)), **settings)
    expected = flat(case["expected"][key][name] for name in "Wbc")
    np.testing.assert_allclose(step, expected, atol=tolerance)


@brief
def test_one_example_cd1(reference):
    case, V = reference["rbm"], np.tile(reference["rbm"]["data"]["v"], (2000, 1))
    total = first_step(case, V, method="cd", k=1, batch_size=1, schedule="constant")
    expected = flat(case["expected"]["expected_cd1"][name] for name in "Wbc")
    np.testing.assert_allclose(total / len(V), expected, atol=0.03)


@brief
def test_chains_persist_and_a_short_batch_weighs_as_much_as_they_do(reference):
    # Three examples against 5,000 chains, one step an update: both phases must be
    # means, and only chains that carry on can reach the model's distribution.
    case, settings = reference["rbm"], {"k": 1, "batch_size": 5000}
    totals = [
        first_step(case, case["data"]["v"], schedule="constant", n_epochs=n, **settings)
        for n in (10, 30)
    ]
    expected = flat(case["expected"]["grad_mean_log_p"][name] for name in "Wbc")
    np.testing.assert_allclose((totals[1] - totals[0]) / 20, expected, atol=0.008)


@pytest.mark.parametrize("centring", [True, False])
def test_weight_decay_reaches_the_penalised_optimum(centring):
    V = np.array([[1, 1, 0], [0, 0, 1]])
    rbm = RBM(2, method="exact", alpha=0.05, centring=centring, random_state=0)
    rbm.set_params(n_epochs=2000, learning_rate=1).fit(V)
    dW, db, dc = enumeration.exact_gradient(*parameters(rbm), V)
    assert np.abs(rbm.W_).max() > 1
    np.testing.assert_allclose(flat([dW - 0.05 * rbm.W_, db, dc]), 0, atol=1e-3)


@pytest.mark.parametrize("settings", [{}, {"n_hidden": 16}])
def test_defaults_learn_bars_and_stripes(settings):
    assert -3.8 < RBM(random_state=0, **settings).fit(BARS).score(BARS) < -3.379


@pytest.mark.parametrize("invert", [False, True])
def test_a_short_fit_beats_independent_pixels(digits, invert):
    train, held_out = np.split(1 - digits if invert else digits, [3000])
    means = (train.sum(axis=0) + 0.5) / 3001
    independent = np.log(np.where(held_out, means, 1 - means)).sum() / len(held_out)
    rbm = RBM(14, k=1, n_epochs=30, random_state=0).fit(train)
    assert rbm.score(held_out) > -165 > independent + 30


def test_features_help_in_a_pipeline():
    X, y = load_digits(return_X_y=True)
    features = RBM(n_epochs=100, random_state=0)
    pipeline = make_pipeline(
        MinMaxScaler(clip=True), features, LogisticRegression(C=100, max_iter=500)
    )
    assert pipeline.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    assert pipeline[:-1].get_feature_names_out()[-1] == "rbm63"


def test_a_grid_search_chooses_by_likelihood():
    rbm, grid = RBM(n_epochs=1000, k=1, random_state=0), {"n_hidden": [2, 12]}
    search = GridSearchCV(rbm, grid, cv=2).fit(np.vstack([BARS, BARS]))
    assert search.best_params_ == {"n_hidden": 12}


@brief
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("method", ["cd", "pcd", "exact"])
def test_shapes_precision_and_repeatability(dtype, method):
    X = BARS[:, :12].reshape(-1, 4, 3).astype(dtype)
    rbm = RBM(5, method=method, n_epochs=3, batch_size=10, alpha=0.1, random_state=0)
    Q = rbm.fit_transform(X)
    images = [rbm.visible_probabilities(Q), rbm.sample(32, n_steps=2)]
    assert all(image.shape == X.shape for image in images)
    outputs = [Q, *images, rbm.free_energy(X), rbm.energy(X, Q), *parameters(rbm)]
    assert all(output.dtype == dtype for output in outputs)
    assert rbm.score_samples(X).dtype == np.float64
    assert rbm.n_parameters_ == flat(parameters(rbm)).size
    for twin in [pickle.loads(pickle.dumps(rbm)), clone(rbm).fit(X), rbm.fit(X)]:
        np.testing.assert_array_equal(twin.transform(X), Q)


def test_the_callback_sees_each_recorded_model():
    scores = []
    rbm = RBM(8, k=1, n_epochs=1000, random_state=0)
    rbm.fit(BARS, callback=lambda model: scores.append(model.score(BARS)))
    assert len(scores) == len(rbm.history_) == 50
    assert scores[0] + 2 < scores[-1] == rbm.score(BARS)
    assert rbm.history_[-1] < rbm.history_[0]


@brief
def test_fitting_and_scoring_do_not_copy_large_data(digits):
    X = np.tile(digits, (6, 1, 1))
    tracemalloc.start()
    RBM(8, k=1, n_epochs=1, random_state=0).fit(X).score(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@pytest.mark.parametrize("settings", [{"n_epochs": 5}, {"learning_rate": 1e4}])
def test_a_failed_fit_says_so(settings):
    with pytest.warns(TrainingWarning, match="almost nothing"):
        RBM(8, random_state=0, **{"n_epochs": 200} | settings).fit(BARS)


def test_an_overflow_is_an_error():
    rbm = RBM(8, learning_rate=1e38, n_epochs=200, random_state=0)
    with pytest.raises(FloatingPointError, match="learning_rate"):
        rbm.fit(BARS.astype(np.float32))
    assert not hasattr(rbm, "W_")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_hidden", 0),
        ("method", "CD"),
        ("k", 0),
        ("learning_rate", 0),
        ("batch_size", 2.5),
        ("n_epochs", 0),
        ("alpha", -1),
        ("centring", "no"),
        ("schedule", None),
    ],
)
def test_bad_settings_are_named(name, value):
    with pytest.raises(ValueError, match=name):
        RBM(**{name: value}).fit(BARS)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("value", "message"),
    [(255, r"\[0, 1\]"), (-1e-3, r"\[0, 1\]"), (np.nan, "NaN"), (np.inf, "infinity")],
)
def test_values_outside_the_unit_interval_are_refused(rbm, value, message, dtype):
    V = np.array([[0, 1, value, 0]], dtype)
    for use in (RBM().fit, rbm.transform, rbm.free_energy):
        with pytest.raises(ValueError, match=message):
            use(V)


def test_negative_zero_is_zero(rbm):
    V = np.zeros((1, 4))
    np.testing.assert_array_equal(rbm.transform(-V), rbm.transform(V))


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda m: m.score_samples([[0, 0.5, 1, 1]]), "Binarise"),
        (lambda m: m.score_samples([[0, 0, 1, 1]], np.nan), "finite"),
        (lambda m: m.energy([[0, 0, 1, 1]], np.ones((2, 3))), "must match"),
        (lambda m: m.visible_probabilities(np.ones((2, 4))), "3 hidden units"),
        (lambda m: m.sample(0), "n_samples"),
        (lambda m: m.sample(3, start=np.ones((2, 4))), "start has 2 rows"),
        (lambda m: m.sample(clamp=np.ones(4, bool)), "needs start"),
        (lambda m: m.sample(start=np.ones((2, 4)), clamp=[0, 1, 2, 3]), "boolean"),
        (lambda m: RBM.from_parameters(m.W_.T, m.b_, m.c_), "hidden, visible"),
        (lambda m: RBM.from_parameters(m.W_, m.b_ * np.nan, m.c_), "b contains NaN"),
    ],
)
def test_misuse_is_explained(rbm, use, message):
    with pytest.raises(ValueError, match=message):
        use(rbm)


def test_a_large_model_needs_an_estimate(digits):
    with pytest.raises(ValueError, match="pcd"):
        RBM(15, method="exact").fit(digits)
    large = RBM.from_parameters(np.zeros((40, 50)), np.zeros(50), np.zeros(40))
    with pytest.raises(ValueError, match="estimate_log_partition"):
        large.score_samples(np.ones((1, 50)))
    estimate = large.estimate_log_partition(n_steps=100, random_state=0)
    score = large.score(np.ones((1, 50)), log_partition=estimate)
    assert score == pytest.approx(-50 * np.log(2), abs=0.3)


def test_use_before_fit():
    for use in (RBM().sample, RBM().log_partition, RBM().estimate_log_partition):
        with pytest.raises(NotFittedError):
            use()


class SquashedRBM(RBM):
    """scikit-learn's checks bring data above 1, which an RBM refuses: clip it."""

    def _check_values(self, X, name="X"):
        check_finite(X, name)
        super()._check_values(np.minimum(X, 1), name)

    @contextmanager
    def _fitting(self, X):
        with super()._fitting(X) as data:
            yield np.minimum(data, 1)

    def score_samples(self, V, log_partition=None):
        return super().score_samples(self._check_input(V) > 1, log_partition)


@brief
@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit")
def test_scikit_learn_estimator_checks():
    results = check_estimator(
        SquashedRBM(3, n_epochs=2, random_state=0), on_skip=None, on_fail=None
    )
    failed = {
        r["check_name"]: r["exception"] for r in results if r["status"] == "failed"
    }
    assert len(results) > 30
    assert not failed
