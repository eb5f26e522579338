"""`labelmeter.metrics` against scikit-learn, on the targets that are no matrix of 0 and 1."""

import numpy as np
import pytest
import sklearn.metrics
from test_scikit_learn import assert_same, call

from labelmeter import metrics

RANDOM = np.random.default_rng(0)
CLASSES, GUESSES = RANDOM.integers(3, size=(2, 40))
SHARES = RANDOM.dirichlet([1, 1, 1], 40)
TIED = SHARES.round(1)
WEIGHTS = RANDOM.integers(1, 5, 40) / 2
WORDS = np.array(["owl", "cat", "dog"])
MATRIX = (RANDOM.random((40, 3)) < 0.4).astype(int)


def agree(name, *arguments, **keywords):
    ours, theirs = (
        call(getattr(module, name), *arguments, **keywords) for module in (metrics, sklearn.metrics)
    )
    assert_same(ours[0], theirs[0], f"{name} {keywords}")
    assert ours[1] == theirs[1], name


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("truth", [CLASSES == 1, np.where(CLASSES, 1, -1), np.zeros(40)])
def test_binary_scores(truth, weights):
    for name, keywords in [
        ("roc_auc_score", {}),
        *(("roc_auc_score", {"max_fpr": limit}) for limit in (0.01, 0.3, 1)),
        ("average_precision_score", {}),
        *(
            (curve, {"drop_intermediate": drops})
            for curve in ("roc_curve", "precision_recall_curve")
            for drops in (False, True)
        ),
    ]:
        for scores in TIED[:, 0], np.uint8(TIED[:, 0] * 100):
            agree(name, truth, scores, sample_weight=weights, **keywords)


@pytest.mark.parametrize("average", ["macro", "weighted", "micro", None])
def test_matrices_of_signs_and_partial_areas(average):
    # scikit-learn's weighted average takes the sum of the signs for a label's support.
    for name, keywords in ("roc_auc_score", {"max_fpr": 0.4}), ("average_precision_score", {}):
        ours = getattr(metrics, name)(2 * MATRIX - 1, TIED, average=average, **keywords)
        theirs = getattr(sklearn.metrics, name)(MATRIX, TIED, average=average, **keywords)
        assert_same(ours, theirs, name)


@pytest.mark.parametrize("truth", [CLASSES, WORDS[CLASSES]])
@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_multiclass_scores(truth, average):
    agree("average_precision_score", truth, SHARES, average=average)
    for scheme in "ovr", "ovo":
        agree("roc_auc_score", truth, SHARES, average=average, multi_class=scheme)
    with pytest.raises(ValueError, match="multi_class"):
        metrics.roc_auc_score(truth, SHARES)


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("names", [np.arange(3), WORDS, np.array([0, 1, 1]), WORDS[[0, 1, 1]]])
def test_predicted_classes(names, weights):
    pair, keywords = (names[CLASSES], list(names[GUESSES])), {"sample_weight": weights}
    for name in "accuracy_score", "hamming_loss", "zero_one_loss", "multilabel_confusion_matrix":
        agree(name, *pair, **keywords)
    for average in None, "micro", "macro", "weighted":
        agree("precision_recall_fscore_support", *pair, average=average, **keywords)
        agree("jaccard_score", *pair, average=average, labels=names[1::-1], **keywords)
    if names[1] == names[2]:
        agree("f1_score", *pair, pos_label=names[0], **keywords)
    for labels in None, names[:1]:
        ours, theirs = (
            module.classification_report(*pair, labels=labels, **keywords)
            for module in (metrics, sklearn.metrics)
        )
        assert ours == theirs


def test_a_label_without_positives_gets_a_warning():
    with pytest.warns(UserWarning, match="No positive class"):
        metrics.average_precision_score(MATRIX * [1, 1, 0], SHARES)
