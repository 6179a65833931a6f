"""Linear and bilinear classifiers against scikit-learn and PyTorch.

In a fit, a peer stops by its own rule, and ours is given the fewest steps that
reach the same objective. Of several peers, a first run picks the hardest to beat.
"""

import math
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import cross_entropy as torch_cross_entropy

from benchmarks import torch_peers
from benchmarks.cases import Race, Runner, case
from benchmarks.data import N_EXAMPLES, digits, n_lit
from benchmarks.floor import matrix_products
from companion import BilinearClassifier, LinearClassifier, TrainingWarning
from companion.factors import from_factors, product_penalty
from companion.functions import cross_entropy
from companion.linear_loss import BLOCK_SIZE

ALPHA, RANK = 1e-3, 3


def _loss(X: np.ndarray, y: np.ndarray, W: np.ndarray, d: np.ndarray) -> float:
    scores = X @ W.reshape(len(W), -1).T + d
    return cross_entropy(scores.astype(float), y)[0]


def _fit(model: Any, X: np.ndarray, y: np.ndarray) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", TrainingWarning)  # it is stopped on purpose
        return model.fit(X, y)


def _race_to_objective(
    model: Any,
    X: np.ndarray,
    y: np.ndarray,
    objective: Callable[[Any], float],
    peers: dict[str, Runner],
) -> Race:
    tolerance = 1e-6  # float32 resolves an objective no better
    if len(X) == N_EXAMPLES["full"]:
        model.set_params(max_iter=25)  # well past the peers; the rest is a long wait
    history = _fit(model, X, y).history_
    steps, seconds_per_step = {}, {}
    for name, peer in peers.items():
        start = time.process_time()
        found = peer.run()
        seconds = time.process_time() - start
        # If we never get there, we run to the end and the table shows the gap.
        steps[name] = int(np.sum(history > peer.quality(found) + tolerance / 2))
        seconds_per_step[name] = seconds / steps[name]
    hardest = min(peers, key=seconds_per_step.__getitem__)
    ours = Runner(
        partial(_fit, model.set_params(max_iter=steps[hardest]), X, y), objective
    )
    # Two products for each of our steps, on blocks that stay in cache.
    T, D, K = len(X), n_lit(X), len(model.coef_)
    n_blocks = math.ceil(X.size / BLOCK_SIZE)
    shapes = [(T // n_blocks, D, K), (K, T // n_blocks, D)]
    floor = matrix_products(X.dtype.name, shapes, n_blocks * steps[hardest])
    peers = {hardest: peers[hardest]}
    return Race(ours, peers, "objective", tolerance, better="lower", floor=floor)


def _linear_race(X: np.ndarray, y: np.ndarray, solvers: list[str], tol: float) -> Race:
    def objective(model: Any) -> float:
        W = model.coef_.astype(float)
        return _loss(X, y, model.coef_, model.intercept_) + ALPHA * np.sum(W**2) / 2

    peers = {}
    for solver in solvers:
        peer = LogisticRegression(
            C=1 / (ALPHA * len(X)), solver=solver, tol=tol, max_iter=1000
        )
        peers[f"scikit-learn {solver}"] = Runner(partial(peer.fit, X, y), objective)
    return _race_to_objective(LinearClassifier(ALPHA), X, y, objective, peers)


@case("softmax regression, fit")
def softmax_fit(size: str, dtype: str) -> Race:
    # The solvers left out (newton-cholesky, sag, saga) are many times slower here.
    tol = 1e-3 if size == "full" else 1e-4
    return _linear_race(*digits(size, dtype), ["lbfgs", "newton-cg"], tol)


@case("logistic regression, 5 v 8, fit", sizes=("book", "full"))
def logistic_fit(size: str, dtype: str) -> Race:
    X, y = digits(size, dtype)
    pair = np.isin(y, (5, 8))
    return _linear_race(X[pair], y[pair] // 8, ["lbfgs", "newton-cg"], 1e-4)


@case("logistic regression, raw table, fit", sizes=("small",), dtypes=("float64",))
def table_fit(size: str, dtype: str) -> Race:
    # In float32 the peer's Newton step breaks down, and it stops short.
    X, y = load_breast_cancer(return_X_y=True)
    return _linear_race(X, y, ["newton-cholesky", "newton-cg"], 1e-4)


@case("bilinear softmax, rank 3, fit", target=3)
def bilinear_fit(size: str, dtype: str) -> Race:
    X, y = digits(size, dtype)
    rows, labels = torch.from_numpy(X), torch.from_numpy(y)

    def objective(A: np.ndarray, B: np.ndarray, d: np.ndarray) -> float:
        return _loss(X, y, from_factors(A, B), d) + ALPHA * product_penalty(A, B)[0]

    def with_torch() -> list[np.ndarray]:
        torch.manual_seed(0)
        A, B = (0.1 * torch.randn(10, 28, RANK, dtype=rows.dtype) for _ in range(2))
        d = torch.zeros(10, dtype=rows.dtype)
        parameters = [tensor.requires_grad_() for tensor in (A, B, d)]

        def penalised_loss() -> torch.Tensor:
            scores = torch.addmm(d, rows, (A @ B.mT).flatten(1).T)
            penalty = (A.square().sum(1) * B.square().sum(1)).sum() / 2
            return torch_cross_entropy(scores, labels) + ALPHA * penalty

        steps = 25 if size == "full" else 100
        torch_peers.train_lbfgs(parameters, penalised_loss, max_iter=steps)
        return [tensor.detach().numpy() for tensor in parameters]

    return _race_to_objective(
        BilinearClassifier(RANK, ALPHA, shape=(28, 28)),
        X,
        y,
        lambda m: objective(m.row_factors_, m.column_factors_, m.intercept_),
        {"PyTorch L-BFGS": Runner(with_torch, lambda found: objective(*found))},
    )


def _prediction_race(model: Any, size: str, dtype: str) -> Race:
    """Race on the same weights; a fitted bilinear model predicts as a linear one."""
    X, y = digits(size, dtype)
    model.fit(*digits("small", dtype))
    peer = LogisticRegression()
    peer.coef_, peer.intercept_ = model.coef_.reshape(10, -1), model.intercept_
    peer.classes_ = model.classes_

    def accuracy(labels: np.ndarray) -> float:
        return float(np.mean(labels == y))

    return Race(
        ours=Runner(partial(model.predict, X), accuracy),
        peers={"scikit-learn": Runner(partial(peer.predict, X), accuracy)},
        measure="accuracy",
        tolerance=1e-3,
    )


@case("softmax regression, predict", kind="predict")
def softmax_predict(size: str, dtype: str) -> Race:
    return _prediction_race(LinearClassifier(ALPHA), size, dtype)


@case("bilinear softmax, predict", kind="predict")
def bilinear_predict(size: str, dtype: str) -> Race:
    model = BilinearClassifier(RANK, ALPHA, shape=(28, 28))
    return _prediction_race(model, size, dtype)
