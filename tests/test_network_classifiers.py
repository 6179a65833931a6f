"""The network classifiers learn ordinary data on their default settings."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn import datasets as tables
from sklearn.utils.estimator_checks import check_estimator

from companion import (
    BETClassifier,
    MLPClassifier,
    NetworkClassifier,
    TMLPClassifier,
    TrainingWarning,
    datasets,
)
from companion.networks import Rescaled, mlp
from companion.studies import load_results
from companion.studies.networks_mixture import best_starts

MODELS = [MLPClassifier, TMLPClassifier, BETClassifier]
X, y = datasets.make_mixture(600, random_state=0)


def vowels():
    recordings, speakers = datasets.load_japanese_vowels("train")
    frames = [np.linspace(0, x.shape[1] - 1, 8).astype(int) for x in recordings]
    return np.array(
        [x[:, i] for x, i in zip(recordings, frames, strict=True)]
    ), speakers


def pixels():
    images, digits = datasets.load_mnist()
    return 255 * images[:1500], digits[:1500]


PROBLEMS = {
    "iris": (lambda: tables.load_iris(return_X_y=True), 0.88),
    "wine": (lambda: tables.load_wine(return_X_y=True), 0.94),
    "cancer": (lambda: tables.load_breast_cancer(return_X_y=True), 0.93),
    "mixture": (lambda: datasets.make_mixture(3000, random_state=0), 0.965),
    "vowels": (vowels, 0.92),
    "pixels": (pixels, 0.86),
}


def held_out_accuracy(model, X, y):
    X, tested = X.astype(np.float32), np.arange(len(y)) % 3 == 0
    return model.fit(X[~tested], y[~tested]).score(X[tested], y[tested])


@pytest.mark.parametrize("name", PROBLEMS)
@pytest.mark.parametrize("Model", MODELS)
def test_defaults_learn(Model, name):
    load, least = PROBLEMS[name]
    assert held_out_accuracy(Model(random_state=0), *load()) > least


@pytest.mark.parametrize(
    "model",
    [
        TMLPClassifier(512),
        BETClassifier((1024, 64)),
        MLPClassifier((32,) * 6, "logistic"),
        TMLPClassifier((16,) * 3),
        BETClassifier((20, 40) * 3),
    ],
    ids=repr,
)
def test_wide_and_deep_networks_learn_digits(model):
    digits = tables.load_digits(return_X_y=True)
    model.set_params(n_epochs=60, random_state=0)
    assert held_out_accuracy(model, *digits) > 0.92


def test_three_units_come_within_half_a_point_of_the_bayes_rule():
    model = TMLPClassifier(3, 2, solver="lbfgs", alpha=1e-5, n_init=5, random_state=0)
    model.fit(*datasets.make_mixture(3000, random_state=2))
    fresh, labels = datasets.make_mixture(60_000, random_state=3)
    bayes = np.mean(datasets.mixture_bayes_rule(fresh) == labels)
    assert model.score(fresh, labels) > bayes - 0.005


def test_the_stored_studies_reach_their_targets():
    images = load_results("networks_on_images")
    for query, least in [
        ("model == 'tmlp' and width >= 128 and rank == 2", 0.975),
        ("model == 'bet' and dataset == 'fashion'", 0.88),
    ]:
        assert images.query(query)["test_accuracy"].min() >= least
    mixture = best_starts(load_results("networks_mixture"))
    row = mixture.query("model == 'tmlp' and width == 3 and rank == 2 and first_bias")
    assert (row["bayes_accuracy"] - row["test_accuracy"]).item() < 0.005


def test_weights_are_in_the_units_of_the_input():
    raw = X * [1000, 0.001] + [5000, -7]

    def fitted(model):
        model.set_params(n_epochs=100, random_state=0).fit(raw, y)
        assert model.score(raw, y) > 0.8
        W, c, *rest = model.weights_
        return model.decision_function(raw), expit(raw @ W.T + c), rest

    z, h, (U, d) = fitted(MLPClassifier(6, "logistic"))
    assert_allclose(z, h @ U.T + d, atol=1e-8)
    z, h, (U,) = fitted(TMLPClassifier(6))
    factors = np.einsum("kriq,tiq->tkri", U, np.dstack([h, 1 - h]))
    assert_allclose(z, factors.prod(axis=3).sum(axis=2), atol=1e-8)
    z, h, (Gamma, U, d) = fitted(BETClassifier((6, 8)))
    assert_allclose(z, (h[:, None] ** Gamma).prod(axis=2) @ U.T + d, atol=1e-8)


def test_units_do_not_change_the_model():
    model = TMLPClassifier(6, n_epochs=20, random_state=0)
    expected = model.fit(X, y).predict_proba(X)
    raw = X * [1e6, 1e-6] + [1e7, 1]
    assert_allclose(model.fit(raw, y).predict_proba(raw), expected, atol=1e-5)


def test_pixels_share_a_unit_and_the_rows_of_a_recording_do_not():
    centre = Rescaled(datasets.load_mnist()[0]).scale.reshape(28, 28)[4:24, 4:24]
    assert_allclose(centre, centre[10, 10], rtol=0.01)
    recordings = np.random.default_rng(0).normal(size=(200, 2, 5)) * [[1e-3], [1e3]]
    assert_allclose(Rescaled(recordings)[:].std(axis=0), 1, atol=0.4)


def test_a_large_set_is_rescaled_in_batches_and_left_unchanged():
    large = np.random.default_rng(0).random((9000, 1000))
    large.flags.writeable = False
    Z = Rescaled(large)
    for rows in (slice(5, 9), np.array([8000, 3])):
        assert_allclose(Z[rows], (large[rows] - Z.shift) * Z.scale)


@pytest.mark.parametrize("n_wild", [1, 15])
@pytest.mark.parametrize("Model", MODELS)
def test_wild_values_do_not_silence_their_column(Model, n_wild):
    table = np.random.default_rng(0).normal(size=(1000, 4))
    labels = table[:, 0] > 0
    table[:n_wild, 0] = -1e6
    model = Model((8, 8), n_epochs=150, random_state=0).fit(table[:500], labels[:500])
    assert model.score(table[500:], labels[500:]) > 0.95


def test_a_feature_that_never_varied_is_ignored():
    model = MLPClassifier(8, n_epochs=20, random_state=0)
    model.fit(np.pad(X, [(0, 0), (0, 1)], constant_values=0.1), y)
    assert not model.filters_[:, 2].any()


def test_without_a_bias_a_logistic_mlp_is_odd_about_the_origin():
    model = MLPClassifier(6, "logistic", first_bias=False, n_epochs=50, random_state=0)
    z = model.fit(X + 3, y).decision_function
    assert_allclose(z(X) + z(-X) - 2 * z(np.zeros((1, 2))), 0, atol=1e-10)


def test_rank_one_separates_two_classes():
    model = TMLPClassifier(32, rank=1, n_epochs=100, random_state=0)
    assert model.fit(X, y == 0).score(X, y == 0) > 0.97


@pytest.mark.parametrize("Model", MODELS)
def test_huge_inputs_give_probabilities_in_single_precision(Model):
    model = Model(n_epochs=10, random_state=0).fit(X.astype(np.float32), y)
    p = model.predict_proba(np.float32([[1, 1], [1, -1], [-1, 1], [-1, -1]]) * 1e4)
    assert {array.dtype.name for array in (p, *model.weights_)} == {"float32"}
    assert_allclose(p.sum(axis=1), 1, rtol=1e-6)


@pytest.mark.parametrize("solver", ["adam", "lbfgs"])
def test_memory_does_not_grow_with_the_factors_of_every_example(solver):
    many, labels = datasets.make_mixture(12_000, random_state=0)
    model = TMLPClassifier(256, solver=solver, n_epochs=2, random_state=0)
    tracemalloc.start()
    model.fit(many, labels).predict(many)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(many) * 256 * 6 * 8 / 3


def test_several_starts_keep_the_lowest_objective():
    def build(D, K, rng):
        built.append(mlp((D, 3, K), random_state=rng))
        if len(built) != 2:
            built[-1].weights[1][:] = -1e3  # no unit is ever active
        return built[-1]

    built = []
    model = NetworkClassifier(build, n_init=3, n_epochs=50, random_state=0).fit(X, y)
    assert model.score(X, y) > 0.6


def test_a_network_that_learns_nothing_says_so():
    with pytest.warns(TrainingWarning):
        BETClassifier((4, 4), alpha=100, n_epochs=100, random_state=0).fit(X, y)


@pytest.mark.parametrize(
    "model, message",
    [
        (BETClassifier((4, 4, 4)), "pairs"),
        (MLPClassifier(()), "LinearClassifier"),
        (MLPClassifier(activation="tanh"), "activation must be one of"),
        (TMLPClassifier(rank=0), "rank"),
        (TMLPClassifier(basis=[np.sin, np.cos]), "derivative"),
        (NetworkClassifier(lambda D, K, rng: mlp((D, 3, 5))), "5 scores for 3"),
    ],
)
def test_bad_settings_are_explained(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


@pytest.mark.filterwarnings("ignore")  # many checks fit random labels
@pytest.mark.parametrize("Model", MODELS)
def test_scikit_learn_checks(Model):
    expected = {
        "check_estimators_unfitted": "our NotFittedError is not scikit-learn's class",
        "check_supervised_y_2d": "a column of labels is accepted without a warning",
    }
    model = Model((8, 8), n_epochs=30, random_state=0)
    check_estimator(model, expected_failed_checks=expected, on_skip=None)


def test_leaving_out_constant_inputs_does_not_change_the_fit():
    def build(D, K, rng):
        network = mlp((D, 5, K), "logistic", random_state=1)
        network.parameters[0][0].centre = np.linspace(-1, 1, D)
        return network

    padded = np.insert(X, 1, 7.0, axis=1)
    settings = {"alpha": 0.01, "n_epochs": 5, "random_state": 0}
    model = NetworkClassifier(build, **settings).fit(padded, y)
    Z = Rescaled(padded)[:]
    expected = build(3, 3, None).fit(Z, y, **settings).scores(Z)
    assert_allclose(model.decision_function(padded), expected, atol=1e-9)
    assert model.n_parameters_ == 38 and not model.filters_[:, 1].any()


@pytest.mark.parametrize(
    ("value", "cause"), [(np.nan, "NaN"), (-np.inf, "infinity"), (np.inf, "infinity")]
)
@pytest.mark.parametrize("Model", MODELS)
def test_a_bad_value_is_refused_even_where_the_weights_are_zero(Model, value, cause):
    images, labels = datasets.load_mnist()
    model = Model((20, 8), n_epochs=2, random_state=0).fit(images, labels)
    assert not model.filters_[:, 0, 0].any()
    spoilt = images.copy()
    spoilt[-1, 0, 0] = value
    for n in (1, 128, len(images)):  # each size takes another route through BLAS
        with pytest.raises(ValueError, match=cause):
            model.predict(spoilt[-n:])
    with pytest.raises(ValueError, match=cause):
        model.fit(spoilt, labels)
