import tracemalloc
from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import minmax_scale
from sklearn.utils.estimator_checks import check_estimator

from companion import (
    PerClassRBMClassifier,
    RBMClassifier,
    TrainingWarning,
    columns,
    datasets,
)
from companion.rbm_classifiers import fit_offsets
from companion.reference import enumeration

BOTH = [RBMClassifier, PerClassRBMClassifier]


@pytest.fixture(scope="module")
def patterns():
    """Noisy copies of three binary prototypes, in classes of unequal size."""
    rng = np.random.default_rng(0)
    y = rng.choice(3, size=300, p=[0.6, 0.3, 0.1])
    prototypes = np.array([[1, 1, 1, 1, 1, 0], [0, 0, 0, 0, 1, 1], [1, 0, 1, 0, 0, 0]])
    return (prototypes[y] ^ (rng.random((300, 6)) < 0.1)).astype(float), y


def test_posterior_matches_the_reference_values(reference):
    case = reference["class_rbm"]
    model = RBMClassifier.from_parameters(**case["params"])
    twin = RBMClassifier.from_tensor_network(*model.to_tensor_network())
    for one in model, twin:
        found = one.predict_proba(case["data"]["x"])
        assert_allclose(found, case["expected"]["posterior"], atol=1e-12)
    assert model.n_parameters_ == 12 + 3 + 9 + 3


@pytest.mark.parametrize("objective", ["discriminative", "generative", "hybrid"])
def test_fitted_attributes_are_the_model_that_was_trained(patterns, objective):
    X, y = patterns
    model = RBMClassifier(4, objective=objective, n_epochs=200, random_state=0)
    model.fit(X, y)
    expected = enumeration.label_posterior(model.W_, model.c_, model.U_, model.d_, X)
    assert_allclose(model.predict_proba(X), expected, atol=1e-12)
    loss = -np.log(expected[np.arange(len(y)), y]).mean()
    assert model.history_[-1] == pytest.approx(loss, abs=1e-3)
    assert model.score(X, y) > 0.9


def test_generative_training_learns_the_joint_distribution(patterns):
    X, y = patterns
    model = RBMClassifier(6, objective="generative", k=5, random_state=0).fit(X, y)
    states, hidden = enumeration.binary_states(6), enumeration.binary_states(6)
    inputs = (states @ model.W_.T + model.c_) @ hidden.T + (states @ model.b_)[:, None]
    joint = np.exp(inputs) @ np.exp(hidden @ model.U_ + model.d_)
    joint /= joint.sum()
    assert_allclose(states.T @ joint, X.T @ np.eye(3)[y] / len(y), atol=0.04)


def test_the_penalty_leaves_a_stationary_point_of_the_stated_objective(patterns):
    X, y = patterns
    settings = {"batch_size": 300, "learning_rate": 0.1, "random_state": 0}
    model = RBMClassifier(3, alpha=0.01, **settings).fit(X, y)

    def objective(scale):
        W = scale * model.W_
        p = enumeration.label_posterior(W, model.c_, model.U_, model.d_, X)
        return -np.log(p[np.arange(len(y)), y]).mean() + 0.005 * np.sum(W**2)

    assert objective(1) < min(objective(0.95), objective(1.05))


@pytest.mark.parametrize(("offsets", "tolerance"), [("exact", 1e-10), ("ais", 0.02)])
def test_per_class_posterior_is_bayes_rule(patterns, offsets, tolerance):
    X, y = patterns
    model = PerClassRBMClassifier(3, offsets=offsets, n_epochs=50, random_state=0)
    model.fit(X, y)
    likelihoods = [enumeration.marginal(m.W_, m.b_, m.c_) for m in model.rbms_]
    joint = np.transpose(likelihoods) * np.bincount(y)
    found = model.predict_proba(enumeration.binary_states(6))
    assert_allclose(found, joint / joint.sum(axis=1, keepdims=True), atol=tolerance)
    # The check has teeth: these partition functions are far from equal.
    assert np.ptp([rbm.log_partition() for rbm in model.rbms_]) > 2


def test_fit_offsets_recovers_planted_values():
    rng = np.random.default_rng(0)
    scores, d = rng.normal(scale=5, size=(20_000, 3)), np.array([0, 1.0, -0.5])
    p = softmax(0.3 * scores + d, axis=1)
    labels = rng.multinomial(1, p).argmax(axis=1)
    unknown = np.array([500.0, -200, 0])
    beta, found = fit_offsets(scores + unknown, labels)
    found += beta * unknown
    assert beta == pytest.approx(0.3, abs=0.01)
    assert_allclose(found - found[0], d, atol=0.07)


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
@pytest.mark.parametrize(
    ("model", "least"),
    [
        (RBMClassifier(random_state=0), 0.93),
        (RBMClassifier(objective="generative", random_state=0), 0.85),
        (PerClassRBMClassifier(random_state=0), 0.85),
    ],
    ids=["discriminative", "generative", "per class"],
)
def test_defaults_learn_small_tables(load, model, least):
    X, y = load(return_X_y=True)
    split = train_test_split(minmax_scale(X), y, stratify=y, random_state=0)
    assert model.fit(split[0], split[2]).score(split[1], split[3]) > least


def test_digits_on_a_white_page_are_learnt_as_well_as_on_a_black_one():
    (X, y), (X_new, y_new) = datasets.load_mnist(), datasets.load_mnist("test")
    model = RBMClassifier(50, n_epochs=15, random_state=0).fit(1 - X, y)
    assert model.score(1 - X_new, y_new) > 0.92


@pytest.mark.parametrize(
    "model",
    [
        RBMClassifier(8, objective="hybrid", n_epochs=60, random_state=0),
        PerClassRBMClassifier(3, n_epochs=10, random_state=0),
    ],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_precision_and_seed_are_kept(patterns, model, dtype):
    X, y = patterns[0].astype(dtype), patterns[1]
    first = model.fit(X, y).predict_proba(X)
    assert first.dtype == dtype
    assert_array_equal(model.fit(X, y).predict_proba(X), first)


@pytest.mark.parametrize("kind", BOTH)
def test_data_outside_the_unit_interval_is_refused_with_a_remedy(patterns, kind):
    X, y = patterns
    model = kind(8, n_epochs=60, random_state=0)
    with pytest.raises(ValueError, match="Divide pixels by 255"):
        model.fit(255 * X, y)
    with pytest.raises(ValueError, match="MinMaxScaler"):
        model.fit(X, y).predict(X - 0.5)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (RBMClassifier(objective="joint"), "objective must be one of"),
        (RBMClassifier(generative_weight=-1), "generative_weight"),
        (RBMClassifier(n_hidden=0), "n_hidden"),
        (RBMClassifier(n_epochs=1.5), "n_epochs"),
        (PerClassRBMClassifier(offsets="none"), "offsets must be one of"),
        (PerClassRBMClassifier(batch_size=0), "batch_size"),
        (PerClassRBMClassifier(offsets="ais"), "Binarise"),
        (PerClassRBMClassifier(50, offsets="exact"), "past the limit"),
    ],
)
def test_bad_settings_are_refused(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(np.full((4, 60), 0.5), [0, 1, 0, 1])


def test_mismatched_label_weights_are_refused():
    with pytest.raises(ValueError, match=r"shapes \(1, classes\)"):
        RBMClassifier.from_parameters([[1, 2]], [0, 0], [0], [[1], [2]], [0, 0])


@pytest.mark.parametrize("kind", BOTH)
def test_a_fit_that_learns_nothing_says_so(kind):
    with pytest.warns(TrainingWarning, match="almost nothing"):
        kind(2, n_epochs=5, random_state=0).fit(np.zeros((40, 3)), [0, 1] * 20)


def test_a_class_of_one_example_is_still_modelled():
    X, y = [[1, 1, 0, 0]] * 6 + [[0, 0, 1, 1]], [0] * 6 + [1]
    model = PerClassRBMClassifier(2, n_epochs=20, random_state=0).fit(X, y)
    assert_array_equal(model.predict(X), y)


def test_prediction_never_holds_every_factor():
    rng = np.random.default_rng(0)
    shapes = [(500, 4), 4, 500, (500, 10), 10]
    model = RBMClassifier.from_parameters(*(rng.normal(size=s) for s in shapes))
    X = rng.random((5000, 4))  # 200 MB of factors
    tracemalloc.start()
    model.predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


class Squashing:
    """Bring the checks' unbounded data into [0, 1]."""

    def _squash(self, X):
        return 0.5 + 0.5 * X / (2 + np.abs(X))

    def _check_values(self, X, name="X"):
        with np.errstate(invalid="ignore"):  # infinity becomes NaN, also refused
            super()._check_values(self._squash(X), name)

    def _fit(self, X, labels):
        return super()._fit(self._squash(X), labels)

    def _scores(self, X):
        return super()._scores(self._squash(X))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = False
        return tags


class SquashingRBMClassifier(Squashing, RBMClassifier):
    pass


class SquashingPerClassRBMClassifier(Squashing, PerClassRBMClassifier):
    pass


@pytest.mark.filterwarnings("ignore::UserWarning")  # the checks fit noise
@pytest.mark.parametrize(
    "model",
    [
        SquashingRBMClassifier(8, learning_rate=0.1, n_epochs=30),
        SquashingPerClassRBMClassifier(2, n_epochs=3),
    ],
    ids=["label units", "per class"],
)
def test_scikit_learn_estimator_checks(model):
    expected = {
        "check_estimators_unfitted": "our NotFittedError is not scikit-learn's class",
        "check_supervised_y_2d": "a column of labels is accepted without a warning",
    }
    check_estimator(model, expected_failed_checks=expected, on_skip=None)


def test_leaving_out_blank_inputs_barely_changes_a_classification_rbm():
    rng = np.random.default_rng(0)
    X = np.insert(rng.random((400, 4)), [0, 2], 0, axis=1)
    y = X[:, 1] > X[:, 4]
    settings = {"n_epochs": 50, "random_state": 0}
    model = RBMClassifier(5, **settings).fit(X, y)
    with patch.object(columns, "is_small", return_value=False):
        whole = RBMClassifier(5, **settings).fit(X, y)
    assert whole.W_[:, [0, 3]].all() and not model.W_[:, [0, 3]].any()
    assert_allclose(model.predict_proba(X), whole.predict_proba(X), atol=0.01)
    assert_allclose(model.b_, whole.b_)
