"""An evaluator's options, as keywords and as the library's struct."""

import ctypes
import math
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _abi, _arrays
from ._batch import Batch
from ._calls import Error, choose, filled, integer, name_of
from ._catalog import HIERARCHICAL, parse
from ._fields import whole, within
from ._weights import Span

# Only equal families merge, so a family that a later version adds joins neither of these.
DEFAULT_FAMILIES = ("five", "sets", "ranking", "probabilities")
ALL_FAMILIES = (*DEFAULT_FAMILIES, "curves", "standard-errors")

_DECISIONS = ("threshold", "predict_top")


class Options(TypedDict, total=False):
    """The keywords of `evaluate` and `Evaluator`. None stands for an option's default."""

    families: str | Iterable[str] | None
    """Any of "five", "sets", "ranking", "probabilities" (these four by default), "curves",
    "standard-errors" ("all" is these six) and "calibration". `top_k` adds "top-k"."""
    metrics: str | Iterable[str] | None
    """The only metrics to report, such as ["macro_ap", "recall_at_5"]. They choose the families."""
    logits: bool | None
    """Thresholds, log loss, Brier score and calibration take the sigmoid of the scores."""
    convention: str | None
    """"default", "scikit-learn", "mulan" or "zhang"."""
    ties: str | None
    """"max", "worst", "best", "first", "last" or "expected", in place of the convention's."""
    zero_division: float | str | None
    """What 0/0 counts as, in place of the convention's: 0, 1 or "skip"."""
    threshold: ArrayLike | Mapping[str, float] | None
    """The least score of a predicted label: one number (0.5), or one for each label, perhaps
    by name."""
    predict_top: int | None
    """Predicts this many best-scored labels; with `threshold`, those of them that meet it."""
    top_k: int | Iterable[int] | None
    """The cut-offs of the `_at_K` metrics."""
    propensities: ArrayLike | Mapping[str, float] | None
    """Each label's propensity, for `psp_at_K` and `psndcg_at_K`."""
    scale: float | None
    """An int8, uint8 or int16 score q means (q - zero_point) * scale."""
    zero_point: int | None
    missing_truth: bool | None
    """Lets a truth cell be unknown: NaN, None, masked or `MISSING`."""
    ignore_index: float | None
    """A number, such as -100, that marks an unknown truth cell. It implies `missing_truth`."""
    weighted: bool | None
    """Lets batches with weights follow batches without."""
    weight_exponent: int | None
    """Fixes the range of weights as in C. By default the weights choose it."""
    beta: float | None
    """The beta of F-beta (1)."""
    epsilon: float | None
    """How far from 0 and 1 log loss clips probabilities (2^-52)."""
    bins: int | None
    """Each label's bins under "curves" (2048). Without it, `evaluate` sorts and is exact."""


def _several(value: Any) -> list[Any]:
    single = isinstance(value, str) or not np.iterable(value)
    return [value] if single else list(value)


def settled(options: Options) -> Options:
    """A copy that can be read many times, even if it was given iterators."""
    options = options.copy()
    if options.get("metrics") is not None:
        options["metrics"] = _several(options["metrics"])
    if options.get("families") is not None:
        options["families"] = _several(options["families"])
    return options


def wanted(options: Options, has_hierarchy: bool = False) -> tuple[str, ...] | None:
    """The names in `metrics`, if that is given."""
    if options.get("metrics") is None:
        return None
    names = tuple(_several(options["metrics"]))
    if not names:
        raise Error("metrics must name some metric")
    for name in names:
        if name in HIERARCHICAL and not has_hierarchy:
            raise Error(f"{name} needs the hierarchy of labelmeter.evaluate")
        if str(name).startswith(("psp_", "psndcg_")) and options.get("propensities") is None:
            raise Error(f"{name} needs propensities")
    return names


def has_default_threshold(options: Options) -> bool:
    """Whether some wanted value rests on a threshold that nobody chose."""
    if options.get("logits") or not all(options.get(it) is None for it in _DECISIONS):
        return False
    if (names := wanted(options, has_hierarchy=True)) is None:
        families = options.get("families")
        return families is None or not {"all", "five", "sets"}.isdisjoint(_several(families))
    return any(
        it in (*HIERARCHICAL, "hamming_loss") or parse(it)[0].family == "sets" for it in names
    )


def _with_metrics(given: dict[str, Any]) -> dict[str, Any]:
    """Adds the families and the cut-offs that `metrics` need."""
    asked = [parse(name) for name in _several(given["metrics"]) if name not in HIERARCHICAL]
    families = [metric.family for metric, _ in asked] or ["five"]
    given = {**given, "families": families + _several(given.get("families", ()))}
    if cutoffs := [k for metric, k in asked if metric.argument == "cutoff"]:
        given["top_k"] = list(dict.fromkeys(_several(given.get("top_k", ())) + cutoffs))
    return given


def _families(given: dict[str, Any]) -> int:
    names = _several(given.get("families", DEFAULT_FAMILIES))
    if "all" in names:
        names = [*ALL_FAMILIES, *(name for name in names if name != "all")]
    if "top_k" in given:
        names.append("top-k")
    elif "top-k" in names or "propensities" in given:
        raise Error("the top-k metrics need cut-offs: pass top_k")
    return sum({choose("a family", name, _abi.FAMILIES) for name in names})


def _zero_division(value: Any) -> int:
    if isinstance(value, float) and math.isnan(value):
        value = "skip"
    name = "zero" if value == 0 else "one" if value == 1 else value
    return choose("zero_division", name, _abi.ZERO_DIVISIONS)


def _table(name: str, value: Any, labels: int) -> Any:
    values = _arrays.vector(name, value, labels)
    # Each finds a NaN first.
    for label in int(values.argmin()), int(values.argmax()):
        within(name, float(values[label]), label)
    return (ctypes.c_double * labels).from_buffer_copy(values.data)


def pack(labels: int, options: Options) -> _abi.Options:
    """The struct, which owns copies of the arrays that it points to."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unknown option {min(unknown)!r}")
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    integer("the number of labels", labels, 1, _abi.MAX_LABELS)
    if "metrics" in given:
        given = _with_metrics(given)
    if given.keys() >= {*_DECISIONS} and not _arrays.numbers("threshold", given["threshold"]).ndim:
        # Beside a top k, the library takes only a threshold for each label.
        given["threshold"] = np.full(labels, _arrays.real("threshold", given["threshold"]))
    struct = filled(_abi.Options, _abi.options_init)
    struct.families = _families(given)
    for name, value in given.items():
        match name:
            case "convention":
                struct.convention = choose(name, value, _abi.CONVENTIONS)
            case "ties":
                struct.ties = choose(name, value, _abi.TIES)
            case "zero_division":
                struct.zero_division = _zero_division(value)
            case "threshold" if _arrays.numbers(name, value).ndim:
                struct.thresholds, struct.threshold_count = _table(name, value, labels), labels
            case "propensities":
                struct.propensities, struct.propensity_count = _table(name, value, labels), labels
            case "threshold" | "scale" | "beta" | "epsilon":
                setattr(struct, name, within(name, _arrays.real(name, value)))
            case "predict_top" | "zero_point" | "weight_exponent" | "bins":
                setattr(struct, name, whole(name, value))
            case "top_k":
                cutoffs = [whole("cutoffs", k) for k in _several(value)]
                struct.cutoffs = (ctypes.c_uint32 * len(cutoffs))(*cutoffs)
                struct.cutoff_count = len(cutoffs)
            case "logits":
                struct.logits = bool(value)
            case "ignore_index" if _arrays.real(name, value) in (0, 1):
                raise Error("ignore_index cannot be 0 or 1, which the truth is made of")
    struct.missing_truth = bool(given.get("missing_truth") or "ignore_index" in given)
    struct.weighted = bool(given.get("weighted") or "weight_exponent" in given)
    return struct


def pack_for(batch: Batch, options: Options) -> _abi.Options:
    """The struct for one batch, with the window that suits its weights."""
    struct = pack(batch.labels, options)
    batch.require_use_of(struct)
    if batch.weights is not None:
        span, struct.weighted = Span.of(batch.weights), True
        if options.get("weight_exponent") is None:
            struct.weight_exponent = span.best_exponent()
        span.warn_if_rounded(struct.weight_exponent)
    return struct


def unpack(struct: _abi.Options) -> Options:
    """Undoes `pack`."""
    threshold = tuple(struct.thresholds[: struct.threshold_count]) or struct.threshold
    zero_point = struct.zero_point
    return Options(
        families=tuple(name for name, bit in _abi.FAMILIES.items() if struct.families & bit),
        convention=name_of(struct.convention, _abi.CONVENTIONS),
        ties=name_of(struct.ties, _abi.TIES),
        zero_division=name_of(struct.zero_division, _abi.ZERO_DIVISIONS),
        threshold=None if struct.predict_top and not struct.threshold_count else threshold,
        logits=bool(struct.logits),
        predict_top=struct.predict_top or None,
        top_k=tuple(struct.cutoffs[: struct.cutoff_count]) or None,
        propensities=tuple(struct.propensities[: struct.propensity_count]) or None,
        scale=struct.scale or None,
        zero_point=None if zero_point == _abi.DEFAULT_ZERO_POINT else zero_point,
        missing_truth=bool(struct.missing_truth),
        weighted=bool(struct.weighted),
        weight_exponent=struct.weight_exponent if struct.weighted else None,
        beta=struct.beta,
        epsilon=struct.epsilon,
        bins=struct.bins if struct.families & _abi.FAMILIES["curves"] else None,
    )
