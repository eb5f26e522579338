"""scikit-learn's multi-label functions, with its names, signatures and values.

`y_true` and `y_pred` are matrices of 0 and 1 or of -1 and 1, or binary or multiclass targets.
Rows and columns pair by position, as they do there.
"""

from ._curves import average_precision_score, precision_recall_curve, roc_auc_score, roc_curve
from ._ranking import (
    coverage_error,
    label_ranking_average_precision_score,
    label_ranking_loss,
    ndcg_score,
    one_error,
)
from ._report import classification_report
from ._sets import (
    accuracy_score,
    f1_score,
    fbeta_score,
    hamming_loss,
    jaccard_score,
    multilabel_confusion_matrix,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
    zero_one_loss,
)

__all__ = [
    "accuracy_score",
    "average_precision_score",
    "classification_report",
    "coverage_error",
    "f1_score",
    "fbeta_score",
    "hamming_loss",
    "jaccard_score",
    "label_ranking_average_precision_score",
    "label_ranking_loss",
    "multilabel_confusion_matrix",
    "ndcg_score",
    "one_error",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "zero_one_loss",
]
