"""How much rank does a digit need? Linear against bilinear models on MNIST.

Each row draws a training set and a validation set from the official training
images, chooses alpha on the second, and is scored on the official test images.
Rows with one seed share their data, so they can be compared in pairs.
"""

from itertools import product
from typing import Any

import numpy as np

from companion import BilinearClassifier, LinearClassifier
from companion.functions import Array
from companion.linear import automatic_alpha

from .image_splits import load
from .runner import run_fits

NAME = "bilinear_rank"
SIZES = (32, 128, 512, 1024, 4096, 8192)
RANKS = (0, 1, 2, 3, 4)

#: The values of alpha tried for every model, as multiples of the default. Pairs of
#: digits are nearly separable and like less; ten classes skip the first two.
MULTIPLES = (0.01, 0.03, 0.1, 0.3, 1, 3, 10)


def _digits(digits: str, split: str, full: bool) -> tuple[Array, Array]:
    X, y = load("mnist", split, full)
    wanted = range(10) if digits == "all" else list(map(int, digits.split("v")))
    chosen = np.isin(y, wanted)
    return X[chosen], y[chosen]


def _stratified_order(y: Array, rng: np.random.Generator) -> Array:
    """Shuffle so that even a short prefix holds the classes in proportion."""
    position = np.empty(len(y))
    for label in np.unique(y):
        n = np.sum(y == label)
        position[y == label] = (rng.permutation(n) + rng.random(n)) / n
    return np.argsort(position)


def fit(
    *,
    full: bool,
    seed: int,
    digits: str,
    T: int,
    rank: int,
    shuffled: bool = False,
    solver: str = "lbfgs",
    intercept: bool = True,
) -> dict[str, Any]:
    """Fit one model, with alpha chosen by validation.

    Parameters
    ----------
    full : bool
        All of MNIST, or the bundled sample (a quarter of which validates).
    seed : int
        Draws the data, the shuffle and any random start.
    digits : str
        "all", or a pair such as "5v8".
    T : int
        The number of training images.
    rank : int
        Zero stands for the linear model.
    shuffled : bool
        Whether to move the pixels of all images by one random permutation.
    solver, intercept : str, bool
        As `solver` and `fit_intercept` in `BilinearClassifier`.
    """
    rng = np.random.default_rng(seed)
    X, y = _digits(digits, "train", full)
    n_validation = (10_000 if digits == "all" else 2000) if full else len(y) // 4
    if T + n_validation > len(y):
        raise ValueError(f"T={T} is too large; use at most {len(y) - n_validation}.")
    order, pixels = _stratified_order(y, rng), rng.permutation(784)
    parts = [(X[rows], y[rows]) for rows in (order[:T], order[-n_validation:])]
    parts.append(_digits(digits, "test", full))
    if shuffled:
        parts = [
            (X.reshape(-1, 784).take(pixels, axis=1).reshape(X.shape), y)
            for X, y in parts
        ]
    train, validation, test = parts

    def fitted(alpha: float) -> Any:
        shared: dict[str, Any] = {"fit_intercept": intercept, "tol": 1e-4}
        if rank == 0:
            return LinearClassifier(alpha, **shared).fit(*train)
        shared |= {"solver": solver, "random_state": seed}
        return BilinearClassifier(rank, alpha, **shared).fit(*train)

    default = float(automatic_alpha(train[0].reshape(T, -1)))
    multiples = MULTIPLES[2:] if digits == "all" else MULTIPLES
    models = [fitted(multiple * default) for multiple in multiples]
    accuracies = [model.score(*validation) for model in models]
    best = int(np.argmax(accuracies))
    return {
        "n_parameters": models[best].n_parameters_,
        "alpha": models[best].alpha_,
        "multiple": multiples[best],
        "train_accuracy": models[best].score(*train),
        "validation_accuracy": accuracies[best],
        "test_accuracy": models[best].score(*test),
    }


def _grid(**choices: Any) -> list[dict[str, Any]]:
    rows = product(*choices.values())
    return [dict(zip(choices, row, strict=True), full=True) for row in rows]


def main() -> None:
    """Run the fits that the stored results lack."""
    pairs, ten = ("8v9", "5v8"), range(10)
    settings = [
        {"full": False, "seed": 0, "digits": "all", "T": 512, "rank": 2},
        *_grid(digits=pairs, T=SIZES, rank=RANKS, seed=ten),
        *_grid(digits=["all"], T=SIZES, rank=RANKS, seed=range(5)),
        *_grid(digits=pairs, T=[4096], rank=RANKS, seed=ten, shuffled=[True]),
        *_grid(digits=["all"], T=[4096], rank=RANKS, seed=range(5), shuffled=[True]),
        # The thesis's own recipe: alternation from a random start, and no offset.
        *_grid(
            digits=pairs,
            T=[1024],
            rank=RANKS[:4],
            seed=range(5),
            solver=["alternating"],
            intercept=[False],
        ),
    ]
    run_fits(NAME, fit, settings)


if __name__ == "__main__":
    main()
