"""LinearClassifier, and the behaviour that BilinearClassifier shares with it."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from scipy.special import softmax
from sklearn import datasets as tables
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from companion import BilinearClassifier, LinearClassifier, TrainingWarning, datasets
from companion.linear_loss import LinearLoss
from companion.optimize import gradient_error, pack, unpack

MODELS = {
    "linear": LinearClassifier,
    "product": BilinearClassifier,
    "sum": partial(BilinearClassifier, penalty="sum"),
}
each_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)


@pytest.fixture(scope="module")
def digits():
    X, y = datasets.load_mnist("train")
    return X[:400], y[:400], X[-500:], y[-500:]


def noisy_problem(K, shape=(3, 4), T=120):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(T, *shape)) + 1
    scores = (X - 1).reshape(T, -1) @ rng.normal(size=(X[0].size, K))
    return X, (scores + rng.gumbel(size=(T, K))).argmax(axis=1)


@pytest.mark.parametrize("K", [2, 4])
@pytest.mark.parametrize("offset", [0, 100])
def test_loss_over_several_blocks_is_the_plain_cross_entropy(K, offset):
    X, y = noisy_problem(K, shape=(3000,), T=80)
    loss = LinearLoss(X + offset, y, fit_intercept=True)
    rng = np.random.default_rng(1)
    W, d = rng.normal(size=(len(loss.prior), 3000)) / 50, loss.prior + 0.3
    weights = np.exp((X + offset - loss.centre) @ W.T + d)
    if K == 2:
        weights = np.column_stack([np.ones(80), weights])
    expected = log_loss(y, weights / weights.sum(axis=1, keepdims=True))
    assert loss(W, d)[0] == pytest.approx(expected, rel=1e-12)

    directions = rng.normal(size=(3, W.size + d.size)) / 50

    def objective(steps):
        value, *gradients = loss(*unpack(pack([W, d]) + steps @ directions, [W, d]))
        return value, directions @ pack(gradients)

    assert gradient_error(objective, np.zeros(3)) < 1e-6


@pytest.mark.parametrize("K", [2, 4])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("D", [6, 150])
def test_finds_the_optimum_of_scikit_learn(K, fit_intercept, D):
    X, y = noisy_problem(K, shape=(D,))
    ours = LinearClassifier(0.02, fit_intercept=fit_intercept, tol=1e-9).fit(X, y)
    theirs = LogisticRegression(
        C=1 / (0.02 * len(X)),
        fit_intercept=fit_intercept,
        solver="newton-cg",
        tol=1e-10,
    ).fit(X, y)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    np.testing.assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-5)
    optimum = log_loss(y, theirs.predict_proba(X)) + 0.01 * np.sum(theirs.coef_**2)
    assert ours.history_[-1] == pytest.approx(optimum, abs=1e-10)
    assert ours.n_parameters_ == len(ours.coef_) * (D + fit_intercept)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_raw_wine_reaches_its_optimum_in_few_steps(dtype):
    X, y = tables.load_wine(return_X_y=True)
    theirs = LogisticRegression(C=1 / (1e-3 * len(X)), solver="newton-cg", tol=1e-10)
    theirs.set_params(max_iter=1000).fit(X - X.mean(axis=0), y)
    optimum = log_loss(y, theirs.predict_proba(X - X.mean(axis=0)))
    optimum += 1e-3 * np.sum(theirs.coef_**2) / 2
    ours = LinearClassifier(1e-3).fit(X.astype(dtype), y)
    assert ours.history_[-1] == pytest.approx(optimum, abs=1e-6)
    assert ours.n_iter_ < 60


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_raw_tables_are_learnt_on_defaults(name):
    X, y = getattr(tables, f"load_{name}")(return_X_y=True)
    assert cross_val_score(LinearClassifier(), X, y).mean() > 0.95
    assert cross_val_score(BilinearClassifier(shape=(1, -1)), X, y, cv=3).mean() > 0.9


def test_the_units_of_a_tables_columns_do_not_matter():
    X, y = tables.load_iris(return_X_y=True)
    converted = X * [1e6, 1, 1e-6, 1e-3] + [0, 273, 0, 5]
    np.testing.assert_allclose(
        LinearClassifier().fit(converted, y).predict_proba(converted),
        LinearClassifier().fit(X, y).predict_proba(X),
        atol=1e-3,
    )


@each_model
@pytest.mark.parametrize(("scale", "offset"), [(255, 0), (1 / 255, 0), (1, 10_000)])
def test_the_scale_and_offset_of_pixels_do_not_matter(make, digits, scale, offset):
    X, y, X_new, y_new = digits
    plain = make().fit(X, y)
    model = make().fit(X * scale + offset, y)
    assert model.coef_.dtype == model.intercept_.dtype == np.float32
    assert model.history_[-1] == pytest.approx(plain.history_[-1], rel=0.01)
    assert model.score(X_new * scale + offset, y_new) > 0.8


@each_model
def test_japanese_vowels_are_learnt_on_defaults(make):
    recordings, y = datasets.load_japanese_vowels("train")
    X = np.array(
        [r[:, np.linspace(0, r.shape[1] - 1, 16).astype(int)] for r in recordings]
    )
    assert cross_val_score(make(), X, y, cv=3).mean() > 0.92


@each_model
def test_a_penalty_that_crushes_the_weights_is_reported(make, digits):
    X, y, *_ = digits
    with pytest.warns(TrainingWarning, match="learnt almost nothing"):
        make(alpha=1).fit(X / 255, y)


@each_model
@pytest.mark.parametrize("alpha", ["auto", 0])
def test_constant_data_gives_the_class_frequencies(make, alpha):
    X, y = np.full((12, 3, 4), 0.1), np.arange(12) % 4 == 0
    with pytest.warns(TrainingWarning, match="learnt almost nothing"):
        model = make(alpha=alpha).fit(X, y)
    np.testing.assert_allclose(
        model.predict_proba(X[:1] + 1), [[0.75, 0.25]], atol=1e-6
    )


@each_model
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_separable_data_without_a_penalty_stays_finite(make, digits, dtype):
    X, y = digits[0][:30].astype(dtype), digits[1][:30]
    model = make(alpha=0).fit(X, y)
    assert model.score(X, y) == 1
    assert model.history_[-1] < 1e-3


@each_model
def test_running_out_of_steps_is_reported(make):
    with pytest.warns(TrainingWarning, match="max_iter=3"):
        model = make(max_iter=3).fit(*noisy_problem(3))
    assert model.n_iter_ == 3
    assert (np.diff(model.history_) < 0).all()


@each_model
def test_fitting_and_predicting_do_not_copy_large_data(make):
    X, y = (np.repeat(array, 6, axis=0) for array in datasets.load_mnist("train"))
    tracemalloc.start()
    make(tol=0.1).fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 3


@each_model
@pytest.mark.parametrize(
    "setting",
    [
        {"alpha": -1},
        {"alpha": "best"},
        {"tol": np.nan},
        {"max_iter": 0},
        {"fit_intercept": "no"},
    ],
)
def test_bad_settings_are_named(make, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        make(**setting).fit(*noisy_problem(2))


@pytest.mark.filterwarnings("ignore::UserWarning")  # some checks use random labels
@pytest.mark.parametrize(
    "model", [LinearClassifier(), BilinearClassifier(shape=(1, -1))], ids=repr
)
def test_scikit_learn_estimator_checks(model):
    expected = {
        "check_estimators_unfitted": "our NotFittedError is not scikit-learn's class",
        "check_supervised_y_2d": "a column of labels is accepted without a warning",
    }
    check_estimator(model, expected_failed_checks=expected, on_skip=None)


@pytest.mark.parametrize("wild", [1e3, 1e6])
@pytest.mark.parametrize(
    "model", [LinearClassifier(), BilinearClassifier(shape=(2, 2))], ids=repr
)
def test_one_wild_value_does_not_silence_its_column(model, wild):
    X = np.random.default_rng(0).normal(size=(200, 4))
    y = X[:, 0] > 0
    X[0, 0] = wild
    assert model.fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_blank_features_get_no_weight_and_change_nothing(fit_intercept):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3)) + 1
    y = X[:, 0] + rng.normal(size=200) > 1
    padded = np.insert(X, [0, 2], 0, axis=1)
    model = LinearClassifier(0.01, fit_intercept=fit_intercept).fit(padded, y)
    peer = LogisticRegression(C=0.5, fit_intercept=fit_intercept, tol=1e-10)
    peer.fit(padded, y)
    np.testing.assert_allclose(model.coef_, peer.coef_, atol=1e-4)
    np.testing.assert_allclose(model.intercept_, peer.intercept_, atol=1e-4)
    assert not model.coef_[0, [0, 3]].any()
    assert model.n_parameters_ == 5 + fit_intercept


@pytest.mark.parametrize("K", [2, 4])
def test_the_loss_of_large_data_adds_up_over_unequal_chunks(K):
    rng = np.random.default_rng(0)
    X, y = rng.random((4500, 500)), rng.integers(K, size=4500)  # 18 MB
    loss = LinearLoss(X, y, fit_intercept=True)
    W, d = rng.normal(size=(len(loss.prior), 500)) / 10, loss.prior + 1
    scores = (X - loss.centre) @ W.T + d
    p = softmax(scores if K > 2 else np.hstack([0 * scores, scores]), axis=1)
    errors = (p - np.eye(K)[y])[:, -len(W) :] / len(X)
    value, G, g = loss(W, d)
    assert value == pytest.approx(-np.log(p[np.arange(len(X)), y]).mean())
    np.testing.assert_allclose(G, errors.T @ (X - loss.centre), atol=1e-12)
    np.testing.assert_allclose(g, errors.sum(axis=0), atol=1e-12)
