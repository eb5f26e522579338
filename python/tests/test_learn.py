"""The learners as scikit-learn estimators."""

import os
import pickle
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from generated import ROOT
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score, learning_curve
from sklearn.multioutput import ClassifierChain
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from labelmeter import metrics
from labelmeter.learn import SMLC, KernelRidge, Logistic, MLkNN, Prior, Prototypes, RankSVM

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(240, 6)) * (RANDOM.random((240, 6)) < 0.7)
Y = (X @ RANDOM.normal(size=(6, 4)) > 0.3).astype(int)
PRECISION = make_scorer(
    metrics.label_ranking_average_precision_score, response_method="decision_function"
)

LEARNERS = [SMLC, MLkNN, RankSVM, KernelRidge, Prototypes, Logistic]
every_learner = pytest.mark.parametrize("learner", LEARNERS)


@every_learner
def test_it_beats_the_prior(learner):
    model, prior = (kind().fit(X[:180], Y[:180]) for kind in (learner, Prior))
    assert PRECISION(model, X[180:], Y[180:]) > PRECISION(prior, X[180:], Y[180:]) + 0.1
    assert model.score(X[180:], Y[180:]) > prior.score(X[180:], Y[180:]) + 0.2


def test_the_parameters_reach_the_library():
    similarity = rbf_kernel(X[180:], X[:180], gamma=0.3)
    model = SMLC(gamma=0.3, scaling="none").fit(X[:180], Y[:180])
    expected = similarity @ Y[:180] / similarity.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.decision_function(X[180:]), expected, atol=1e-5)
    assert KernelRidge(0.25, kernel="linear").fit(X, Y).alpha_ == 0.25
    assert MLkNN(3).fit(X, Y).n_neighbors_ == 3
    assert SMLC(kernel="polynomial", degree=5).fit(X, Y).degree_ == 5
    assert RankSVM(tol=0.2).fit(X, Y).n_iter_ < RankSVM().fit(X, Y).n_iter_


@pytest.mark.parametrize(
    ("learner", "name", "values"),
    [
        (SMLC, "gamma", [1e-3, 4]),
        (MLkNN, "n_neighbors", [150, 7]),
        (RankSVM, "C", [1e-5, 8]),
        (KernelRidge, "alpha", [1e5, 0.1]),
    ],
)
def test_pipeline_and_grid_search(learner, name, values):
    pipeline = Pipeline([("scale", StandardScaler()), ("model", learner())])
    grid = {f"model__{name}": values}
    search = GridSearchCV(pipeline, grid, scoring=PRECISION, cv=3, error_score="raise").fit(X, Y)
    assert search.best_params_ == {f"model__{name}": values[1]}
    assert search.predict(X).shape == Y.shape


@pytest.mark.parametrize("labels", [2, 4])
def test_scikit_learns_own_tools(labels):
    y = Y[:, :labels]
    by_probability = make_scorer(metrics.coverage_error, response_method="predict_proba")
    for scoring in None, "f1_macro", "roc_auc", by_probability:
        assert cross_val_score(MLkNN(), X, y, cv=2, scoring=scoring, error_score="raise").all()
    assert cross_val_predict(MLkNN(), X, y, cv=2, method="predict_proba").shape == y.shape


@every_learner
def test_bytes_and_pickles(learner):
    model = learner().fit(X, Y)
    for twin in learner.load(model.save()), pickle.loads(pickle.dumps(model)):
        np.testing.assert_array_equal(twin.decision_function(X), model.decision_function(X))
        np.testing.assert_array_equal(twin.predict(X), model.predict(X))
    assert clone(model).set_params(n_jobs=3).fit(X, Y).save() == model.save()
    with pytest.raises(ValueError, match="The bytes"):
        learner.load(model.save()[:-1])
    with pytest.raises(ValueError, match="cannot load"):
        Prior.load(model.save())


def test_forms_of_input():
    expected = SMLC(gamma=2).fit(X, Y).decision_function(X)
    reversed_rows = sparse.csr_array(X[:, ::-1])
    unsorted = sparse.csr_array(
        (reversed_rows.data, 5 - reversed_rows.indices, reversed_rows.indptr)
    )
    for features, truth in [
        (X.tolist(), Y.tolist()),
        (np.asfortranarray(X), np.asfortranarray(Y.astype(bool))),
        (pd.DataFrame(X).add_prefix("x"), pd.DataFrame(Y)),
        (sparse.csc_matrix(X), sparse.csr_array(Y)),
        (unsorted, Y),
    ]:
        scores = SMLC(gamma=2).fit(features, truth).decision_function(features)
        np.testing.assert_allclose(scores, expected, atol=1e-5)
    assert not unsorted.has_sorted_indices


def test_threads_add_examples_and_predict():
    model = SMLC(gamma=0.3, scaling="none").partial_fit(X[:40], Y[:40])

    def work(start):
        return model.partial_fit(X[start : start + 20], Y[start : start + 20]).predict(X)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(40, 240, 20)))
    expected = clone(model).fit(X, Y).decision_function(X)
    np.testing.assert_allclose(model.decision_function(X), expected, atol=1e-5)


@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_logistic_is_scikit_learns(C):
    peers = [LogisticRegression(C=C, solver="newton-cholesky", tol=1e-10).fit(X, y) for y in Y.T]
    expected = np.column_stack([peer.predict_proba(X)[:, 1] for peer in peers])
    for features in X, sparse.csr_array(X):
        model = Logistic(C=C, scaling="none").fit(features, Y)
        np.testing.assert_allclose(model.predict_proba(features), expected, atol=1e-4)


def test_prototypes_keep_to_their_size():
    assert Prototypes(172).fit(X, Y).n_centres_ == 1
    assert 1000 - 24 < len(Prototypes(max_model_size=1000).fit(X, Y).save()) <= 1000


@pytest.mark.parametrize("y", [Y, Y[:, 0], 2 * Y - 1])
def test_an_incremental_learning_curve(y):
    _, _, scores = learning_curve(
        SMLC(), X, y, cv=2, train_sizes=[20, 120], exploit_incremental_learning=True
    )
    assert (scores[1] > scores[0]).all()


def test_partial_fit_learns_of_classes_that_come_later():
    names = np.array(["low", "high"])[Y[:, 0]]
    model = SMLC(gamma=4, scaling="none")
    for name in "low", "high":
        model.partial_fit(X[names == name], names[names == name], classes=["low", "high"])
    assert model.score(X, names) > 0.95


@every_learner
def test_a_chain(learner):
    y = np.column_stack([Y, np.zeros(len(Y), int)])
    chain = ClassifierChain(learner()).fit(X[:180], y[:180])
    assert (chain.predict(X[180:]) == y[180:]).mean() > 0.85
    assert chain.decision_function(X).shape == y.shape


@every_learner
def test_labels_of_minus_one_and_one(learner):
    plain, signed = learner().fit(X, Y), learner().fit(X, pd.DataFrame(2 * Y - 1))
    assert signed.save() == plain.save() and signed.score(X, 2 * Y - 1) == plain.score(X, Y)
    np.testing.assert_array_equal(signed.predict(X), 2 * plain.predict(X) - 1)


@pytest.mark.parametrize("learner", [*LEARNERS, Prior])
def test_scikit_learns_checks(learner):
    """Exactly those fail that the manual lists."""
    manual = (ROOT / "docs/python.md").read_text()
    rows = re.findall(r"^\| `(check_\w+)` \| (.*?) \|", manual, re.MULTILINE)
    listed = {check for check, of in rows if of == "all" or f"`{learner.__name__}`" in of}
    # Some checks fit ten rows, which are too few for ten neighbours.
    estimator = MLkNN(3) if learner is MLkNN else learner()
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    failed = {it["check_name"]: it["exception"] for it in results if it["status"] == "failed"}
    assert set(failed) == listed and len(results) > 40, failed


def test_the_epoch_limit_warns():
    with pytest.warns(ConvergenceWarning):
        assert RankSVM(max_iter=1).fit(X, Y).duality_gap_ > 0.01


def test_ctrl_c_stops_the_training(request):
    # A shell's background jobs start with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    endless = RankSVM(C=1e6, tol=1e-30, max_iter=2**32 - 1)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        endless.fit(X, RANDOM.permutation(Y))


def changed(array, value):
    array = array.astype(float)
    array[9, 2] = value
    return array


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        (lambda: SMLC().fit(changed(X, np.nan), Y), "row 9: feature 2"),
        (lambda: SMLC().fit(X, Y).predict(changed(X, 1e300)), "row 9: feature 2"),
        (lambda: SMLC().fit(X, changed(Y, 3)), "row 9, label 2"),
        (lambda: SMLC().fit(X, changed(Y, 3).astype(np.uint8)), "row 9, label 2"),
        (lambda: SMLC().fit(X, Y[1:]), "239"),
        (lambda: SMLC().fit(X, X[:, 0]), "continuous"),
        (lambda: SMLC().fit(X, changed(Y, -1)), "row 9, label 2"),
        (lambda: SMLC().fit(X, 2 * Y - 1).partial_fit(X, Y), "-1 and 1"),
        (lambda: SMLC().fit(X, Y[:, 0]).partial_fit(X, 2 * Y[:, 0]), "not among the classes"),
        (lambda: Prototypes(100).fit(X, Y), "one centre needs 172"),
        (lambda: SMLC().fit(X[:0], Y[:0]), "at least one row"),
        (lambda: SMLC().fit(X, Y).predict(X[:, 1:]), "5 features"),
        (lambda: SMLC().fit(X, Y).partial_fit(X, Y[:, 1:]), "labels"),
        (lambda: SMLC(kernel="cosine").fit(X, Y), "kernel"),
        (lambda: KernelRidge(0).fit(X, Y), "alpha"),
        (lambda: MLkNN(240).fit(X, Y), "neighbours"),
        (lambda: MLkNN(-1).fit(X, Y), "n_neighbors"),
    ],
)
def test_refusals(refused, message):
    with pytest.raises(ValueError, match=message):
        refused()


def test_an_unfitted_model():
    with pytest.raises(NotFittedError):
        SMLC().predict(X)
