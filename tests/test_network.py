"""Back-propagation and training, for the three networks and their variants."""

import pickle
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from companion import Network, datasets, layers
from companion.functions import cross_entropy, softmax
from companion.networks import Parameter, affine_step, bet, exponent_step, mlp, tmlp
from companion.optimize import pack

X, y = datasets.make_mixture(600, random_state=0)
X = X / 5
close = partial(assert_allclose, rtol=1e-12, atol=1e-12)


def assert_matches(network, case, names):
    data, expected = case["data"], case["expected"]
    J, gradients = network.objective(data["x"], data["y"], data["alpha"])
    close(network.scores(data["x"]), expected["logits"])
    close(softmax(network.scores(data["x"])), expected["prob"])
    close(J, expected["J"])
    for name, gradient in zip(names, gradients, strict=True):
        close(gradient, expected["grad_J"][name])


@pytest.mark.parametrize(
    "name, first", [("tmlp", ["W1", "b1"]), ("tmlp_no_bias", ["W1"])]
)
def test_tmlp_reference_values(reference, name, first):
    weights = reference[name]["params"]
    network = Network(
        [
            (layers.affine, *(weights[key] for key in first)),
            layers.complementary_basis,
            (layers.product, weights["U"]),
        ]
    )
    assert_matches(network, reference[name], [*first, "U"])


@pytest.mark.parametrize("name", ["betnn", "betnn_negative_T"])
def test_bet_reference_values(reference, name):
    case = reference[name]
    network = bet((2, 3, 4, 3), mu=case["data"]["mu"])
    names = ["W1", "b1", "T", "W3", "b3"]
    for array, key in zip(network.weights, names, strict=True):
        array[...] = case["params"][key]
    assert_matches(network, case, names)
    close(network.outputs(case["data"]["x"])[3], case["expected"]["phi"])


def variant(name):
    rng = np.random.default_rng(0)
    first, last = affine_step(2, 8, rng), affine_step(12, 3, rng)
    exponents = exponent_step(8, 12, rng)
    mask = np.arange(12) % 3 == np.arange(3)[:, None]
    Theta = Parameter(rng.uniform(0, 0.25, (3, 4, 8)), nonnegative=True)
    both_logs = [layers.log_complementary_basis, layers.flatten]
    waves = [
        (np.ones_like, np.zeros_like),
        (np.sin, np.cos),
        (np.cos, lambda a: -np.sin(a)),
    ]
    return {
        "relu": mlp((2, 8, 8, 3), random_state=rng),
        "logistic": mlp((2, 8, 3), "logistic", random_state=rng),
        "softplus": mlp((2, 8, 3), "softplus", random_state=rng),
        "tmlp": tmlp((2, 6, 3), random_state=rng),
        "tmlp, no bias": tmlp((2, 6, 3), first_bias=False, random_state=rng),
        "tmlp, deep": tmlp((2, 4, 4, 3), random_state=rng),
        "tmlp, constant": tmlp((2, 6, 3), 2, "constant", random_state=rng),
        "tmlp, diagonal": tmlp((2, 5, 3), 2, "diagonal", random_state=rng),
        "tmlp, own basis": tmlp((2, 4, 3), 2, waves, random_state=rng),
        "bet": bet((2, 8, 12, 3), random_state=rng),
        "bet, deep": bet((2, 6, 8, 6, 8, 3), random_state=rng),
        "soft penalty": bet((2, 8, 12, 3), mu=1e-4, random_state=rng),
        "several bases": Network(
            [first, *both_logs, exponent_step(16, 12, rng), layers.exp, last]
        ),
        "relu reading": Network([first, layers.relu, exponents, layers.exp, last]),
        "max-pooling": Network(
            [first, layers.softminus, exponents, partial(layers.max_pool, mask=mask)]
        ),
        "theta": Network([first, layers.softminus, (layers.maxout, Theta)]),
    }[name]


@pytest.mark.parametrize(
    "name",
    [
        *("relu", "logistic", "softplus", "tmlp", "tmlp, no bias", "tmlp, deep"),
        *("tmlp, constant", "tmlp, diagonal", "tmlp, own basis", "bet", "bet, deep"),
        *("soft penalty", "several bases", "relu reading", "max-pooling", "theta"),
    ],
)
def test_each_network_trains_and_has_the_right_gradient(name):
    network = variant(name)
    network.fit(X, y, learning_rate=0.03, n_epochs=150, random_state=0)
    fresh, labels = datasets.make_mixture(3000, random_state=1)
    assert network.score(fresh / 5, labels) > 0.94
    assert network.history[-1] == pytest.approx(
        network.objective(X, y, 1e-4)[0], rel=0.01
    )
    # Shuffled labels move us away from the minimum, where gradients are only noise.
    assert network.gradient_error(X[:9], np.arange(9) % 3, alpha=0.1) < 1e-6


def test_the_gradient_check_sees_a_wrong_rule():
    def wrong(a):
        return np.tanh(a), lambda delta: (delta,)

    first, _, last = mlp((2, 4, 3), random_state=0).steps
    assert Network([first, wrong, last]).gradient_error(X, y) > 0.01


@pytest.mark.parametrize("solver", ["adam", "lbfgs"])
def test_projection_keeps_exponents_nonnegative_and_the_penalty_does_not(solver):
    def least_exponent(mu):
        network = bet((2, 6, 16, 3), mu=mu, random_state=0)
        network.fit(X, y, solver=solver, n_epochs=150, random_state=0)
        assert network.score(X, y) > 0.95
        return network.weights[2].min()

    assert least_exponent(None) == 0
    assert least_exponent(1e-4) < -0.1


def test_the_objective_does_not_depend_on_chunks():
    many, labels = datasets.make_mixture(9000, random_state=0)
    network = tmlp((2, 4, 3), random_state=0)
    J, gradients = network.objective(many, labels)
    close(J, cross_entropy(network.outputs(many)[-1], labels)[0])
    close(pack(gradients), pack(network.backpropagate(many, labels)[1]))


@pytest.mark.parametrize("width", [16, 256, 2048])
@pytest.mark.parametrize(
    "build",
    [
        lambda H: tmlp((2, H, 3), random_state=0),
        lambda H: bet((2, H, 32, 3), random_state=0),
    ],
)
def test_the_first_gradient_does_not_vanish_with_width(build, width):
    _, gradients = build(width).objective(X[:100].astype(np.float32), y[:100])
    assert 1e-3 < np.linalg.norm(gradients[0]) < 10


def test_the_ridge_pulls_factors_towards_one():
    network = tmlp((2, 8, 3), rank=1, random_state=0)
    network.fit(X, y, alpha=100, solver="lbfgs")
    assert_allclose(network.weights[2], 1, atol=0.01)


def test_given_weights_are_copied_and_fitted_ones_own_their_memory():
    W = np.array([[1, 0], [0, 1], [1, 1]])
    network = Network([(layers.affine, W)]).fit(X, y, n_epochs=2)
    assert W.tolist() == [[1, 0], [0, 1], [1, 1]]
    assert network.weights[0].base is None
    close(pickle.loads(pickle.dumps(network)).scores(X), network.scores(X))


def test_unused_weights_do_not_become_subnormal():
    padded = np.pad(X, [(0, 0), (0, 20)]).astype(np.float32)
    network = mlp((22, 4, 3), random_state=0).fit(padded, y, random_state=0)
    network.fit(padded, y, learning_rate=0.001, random_state=0)
    unused = np.abs(network.weights[0][:, 2:])
    assert ((unused == 0) | (unused > 1e-30)).all()


def test_divergence_raises_and_restores_the_weights():
    network = variant("relu reading")
    before = pack(network.weights)
    with pytest.raises(FloatingPointError, match="learning_rate"):
        network.fit(X, y, learning_rate=1e3, random_state=0)
    assert np.array_equal(pack(network.weights), before)


def test_bad_input_is_explained():
    network = mlp((2, 4, 3))
    with pytest.raises(ValueError, match="between 0 and 2"):
        network.fit(X, y + 1)
    with pytest.raises(ValueError, match="first layer takes 2"):
        network.scores(np.ones((5, 3)))
    with pytest.raises(TypeError, match="steps must be layers"):
        Network([np.eye(2)])


def test_a_thin_first_layer_has_the_plain_scores_and_gradient():
    rng = np.random.default_rng(0)
    images, labels = rng.normal(size=(128, 784)), rng.integers(20, size=128)
    W, c = rng.normal(size=(20, 784)) / 28, rng.normal(size=20)
    network = Network([(layers.affine, W, c)])
    close(network.scores(images), images @ W.T + c)
    errors = (softmax(images @ W.T + c, axis=1) - np.eye(20)[labels]) / 128
    found = network.backpropagate(images, labels)[1]
    close(pack(found), pack([errors.T @ images, errors.sum(axis=0)]))
