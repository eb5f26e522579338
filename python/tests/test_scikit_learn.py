"""`labelmeter.metrics` against scikit-learn, which always gets float64 scores."""

import inspect
import warnings

import numpy as np
import pytest
import sklearn.metrics
from generated import corner_rows, rows
from scipy import sparse
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier

from labelmeter import evaluate, metrics

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")

SEEDS = range(48)
AVERAGES = [None, "micro", "macro", "weighted", "samples"]
SHARED = sorted(set(metrics.__all__) - {"one_error"})


def call(function, *arguments, **keywords):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        value = function(*arguments, **keywords)
    return value, any(warning.category is UndefinedMetricWarning for warning in caught)


def assert_same(ours, theirs, context):
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, context)
    elif theirs is None:
        assert ours is None
    else:
        assert np.shape(ours) == np.shape(theirs), context
        np.testing.assert_allclose(ours, theirs, rtol=1e-12, atol=1e-13, err_msg=context)


def compare(name, truth, other, **keywords):
    ours, we_warn = call(getattr(metrics, name), truth, other, **keywords)
    theirs, they_warn = call(getattr(sklearn.metrics, name), truth, other, **keywords)
    context = f"{name} {keywords}"
    assert_same(ours, theirs, context)
    # scikit-learn also warns about rows of weight 0, which count for nothing.
    if keywords.get("sample_weight") is None or np.all(keywords["sample_weight"]):
        assert we_warn == they_warn, context


@pytest.mark.parametrize("name", SHARED)
def test_signatures(name):
    def parameters(module):
        listed = inspect.signature(getattr(module, name)).parameters.values()
        return [(parameter.name, parameter.kind, parameter.default) for parameter in listed]

    assert parameters(metrics) == parameters(sklearn.metrics)


@pytest.mark.parametrize("seed", SEEDS)
def test_rankings(seed):
    truth, scores, _, weights = corner_rows(seed)
    for name in "coverage_error", "label_ranking_loss", "label_ranking_average_precision_score":
        compare(name, truth, scores, sample_weight=weights)
    for k in None, 1, 3, 100:
        compare("ndcg_score", truth, scores, k=k, sample_weight=weights)
    top_is_wrong = ((scores == scores.max(axis=1, keepdims=True)) & (truth == 0)).any(axis=1)
    expected = np.average(top_is_wrong, weights=weights)
    assert metrics.one_error(truth, scores, sample_weight=weights) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_curves(seed):
    truth, scores, _, weights = corner_rows(seed)
    for name in "roc_auc_score", "average_precision_score":
        for average in AVERAGES:
            compare(name, truth[:, :9], scores[:, :9], average=average, sample_weight=weights)


@pytest.mark.parametrize("average", AVERAGES)
def test_auc_where_it_is_defined(average):
    truth, scores, _, weights = rows()
    truth[:, 0] = 1 - truth[:, 1]
    assert not np.isnan(metrics.roc_auc_score(truth, scores, average=average)).any()
    compare("roc_auc_score", truth, scores, average=average, sample_weight=weights)


def test_ndcg_without_ties():
    truth, scores = rows().truth, np.random.default_rng(1).random((60, 7))
    compare("ndcg_score", truth, scores, k=4, ignore_ties=True)


@pytest.mark.parametrize("seed", SEEDS)
def test_rates(seed):
    truth, _, predictions, weights = corner_rows(seed)
    zero_division = ["warn", 0, 1.0, np.nan][seed // 2 % 4]
    labels = [1, 0, 1][: 1 + seed % 3] if seed % 5 == 0 else None
    for average in AVERAGES:
        keywords = {
            "average": average,
            "sample_weight": weights,
            "zero_division": zero_division,
            "labels": labels,
        }
        beta = [0, 0.5, 1, 2, np.inf][seed % 5]
        compare("precision_recall_fscore_support", truth, predictions, beta=beta, **keywords)
        name = ["precision_score", "recall_score", "f1_score"][seed % 3]
        compare(name, truth, predictions, **keywords)
        if zero_division in ("warn", 0, 1):
            compare("jaccard_score", truth, predictions, **keywords)
    compare("fbeta_score", truth, predictions, beta=3, average="macro", zero_division=0)


@pytest.mark.parametrize("seed", SEEDS[:24])
def test_counts(seed):
    truth, _, predictions, weights = corner_rows(seed)
    compare("hamming_loss", truth, predictions, sample_weight=weights)
    for flag in False, True:
        for name in "accuracy_score", "zero_one_loss":
            compare(name, truth, predictions, normalize=flag, sample_weight=weights)
        keywords = {
            "samplewise": flag,
            "sample_weight": weights,
            "labels": [1] if seed % 3 else None,
        }
        compare("multilabel_confusion_matrix", truth, predictions, **keywords)


@pytest.mark.parametrize("weights", [None, np.arange(60), np.arange(60) / 4])
def test_counts_have_the_same_types(weights):
    truth, _, predictions, _ = rows()
    ours, theirs = (
        [
            module.multilabel_confusion_matrix(truth, predictions, sample_weight=weights).dtype,
            module.precision_recall_fscore_support(truth, predictions, sample_weight=weights)[
                3
            ].dtype,
        ]
        for module in (metrics, sklearn.metrics)
    )
    assert ours == theirs


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"digits": 4, "target_names": [f"a long label name {label}" for label in range(7)]},
        {"labels": [4, 2], "zero_division": 1},
        {"sample_weight": np.arange(60) / 4},
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
def test_classification_report(keywords):
    truth, _, predictions, _ = rows()
    reports = metrics.classification_report, sklearn.metrics.classification_report
    ours, theirs = (report(truth, predictions, **keywords) for report in reports)
    assert ours == theirs
    ours, theirs = (report(truth, predictions, output_dict=True, **keywords) for report in reports)
    assert list(ours.items()) == [(name, pytest.approx(line)) for name, line in theirs.items()]


@pytest.mark.parametrize("seed", SEEDS[:32])
def test_the_convention_matches_binary_functions(seed):
    truth, scores, predictions, weights = corner_rows(seed)
    scores = scores.clip(0, 1)
    result = evaluate(
        truth, scores, predictions=predictions, weights=weights, convention="scikit-learn"
    )
    repeated = None if weights is None else weights.repeat(truth.shape[1])
    for name, peer in [
        ("mcc", sklearn.metrics.matthews_corrcoef),
        ("balanced_accuracy", sklearn.metrics.balanced_accuracy_score),
    ]:
        columns = zip(truth.T[:9], predictions.T, strict=False)
        by_label = [peer(*pair, sample_weight=weights) for pair in columns]
        assert result.per_label(name)[:9] == pytest.approx(by_label, abs=1e-7)
        assert result[f"macro_{name}"] == pytest.approx(result.per_label(name).mean())
        pooled = peer(truth.ravel(), predictions.ravel(), sample_weight=repeated)
        assert result[f"micro_{name}"] == pytest.approx(pooled, abs=1e-7)
    for name, peer in [
        ("log_loss", sklearn.metrics.log_loss),
        ("brier", sklearn.metrics.brier_score_loss),
    ]:
        pooled = peer(truth.ravel(), scores.ravel(), sample_weight=repeated, labels=[0, 1])
        assert result[name] == pytest.approx(pooled, rel=1e-12, abs=1e-15)


def test_sparse_sets():
    truth, scores, predictions, _ = rows()
    truth, predictions = sparse.csr_array(truth), sparse.csc_matrix(predictions)
    compare("f1_score", truth, predictions, average=None, labels=[3, 1])
    compare("multilabel_confusion_matrix", truth, predictions, samplewise=True)
    compare("label_ranking_loss", truth, scores)


@pytest.mark.parametrize(("dtype", "least"), [(np.int8, -128), (np.uint8, 0), (np.int16, -32768)])
def test_the_least_integer_ranks_last(dtype, least):
    truth, scores, _, _ = rows()
    quantised = (scores * 16 + least).astype(dtype)
    expected = sklearn.metrics.label_ranking_average_precision_score(truth, scores)
    ours = metrics.label_ranking_average_precision_score(truth, quantised)
    assert ours == pytest.approx(expected, rel=1e-14)


@pytest.mark.parametrize(
    ("name", "keywords"),
    [
        ("f1_score", {"average": "macro"}),
        ("hamming_loss", {"greater_is_better": False}),
        ("label_ranking_loss", {"response_method": "predict_proba"}),
        ("coverage_error", {"response_method": "decision_function"}),
    ],
)
def test_make_scorer(name, keywords):
    truth, features, _, _ = rows()
    model = OneVsRestClassifier(LogisticRegression(C=100))
    ours, theirs = (
        cross_val_score(
            model,
            features,
            truth,
            cv=2,
            scoring=sklearn.metrics.make_scorer(getattr(module, name), **keywords),
            error_score="raise",
        )
        for module in (metrics, sklearn.metrics)
    )
    assert ours == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("name", "keywords", "message"),
    [
        ("f1_score", {}, "average must be"),
        ("f1_score", {"average": "mean"}, "average must be"),
        ("f1_score", {"average": None, "zero_division": 0.5}, "zero_division"),
        ("f1_score", {"average": None, "labels": [7]}, "labels must be in"),
        ("f1_score", {"average": None, "labels": [-1]}, "labels must be in"),
        ("f1_score", {"average": None, "labels": ["dog"]}, "indices"),
        ("fbeta_score", {"average": None, "beta": -1}, "beta"),
        ("hamming_loss", {"sample_weight": np.zeros(60)}, "weight is not zero"),
        ("hamming_loss", {"sample_weight": -np.ones(60)}, "row 0: A weight is negative"),
        ("roc_auc_score", {"max_fpr": 1.5}, "max_fpr"),
        ("roc_auc_score", {"multi_class": "all"}, "multi_class"),
        ("average_precision_score", {"pos_label": 0}, "pos_label"),
        ("ndcg_score", {"k": 0}, "k must be"),
        ("classification_report", {"target_names": ["dog"]}, "target_names"),
    ],
)
def test_unsupported_arguments_raise(name, keywords, message):
    truth, _, predictions, _ = rows()
    with pytest.raises(ValueError, match=message):
        getattr(metrics, name)(truth, predictions, **keywords)


@pytest.mark.parametrize("name", metrics.__all__)
@pytest.mark.parametrize("target", [[0, 0.5, 1], [[0, 2], [1, 0]], np.zeros((0, 3))])
def test_other_targets_raise(name, target):
    listed = inspect.signature(getattr(metrics, name)).parameters
    keywords = {key: value for key, value in [("average", "macro"), ("beta", 2)] if key in listed}
    with pytest.raises(ValueError, match="matrix|0 or 1|must be a row|continuous|of one label"):
        getattr(metrics, name)(target, target, **keywords)
