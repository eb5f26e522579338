"""Matches label names that two inputs spell a little differently."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ._calls import Error

Names = tuple[str, ...]

_SIGNS = r"[ _.:-]"


def _loose(name: str) -> str:
    """Only names with a letter match loosely: 1.0 is not 10."""
    return re.sub(_SIGNS, "", name.lower()) if any(map(str.isalpha, name)) else name


def _without_common_words(names: Sequence[str]) -> Sequence[str]:
    """`true_cat` and `cat_score` become `cat`, if all names have that word."""
    for pattern in (f"(?P<word>.*?){_SIGNS}(?P<rest>.+)", f"(?P<rest>.+){_SIGNS}(?P<word>.*)"):
        while len(names) > 1:
            found = [match for name in names if (match := re.fullmatch(pattern, name))]
            if len(found) < len(names) or len({match["word"] for match in found}) > 1:
                break
            names = [match["rest"] for match in found]
    return names


def _spellings(names: Sequence[str]) -> Iterator[Sequence[str]]:
    """From the strictest to the loosest."""
    yield names
    yield [_loose(name) for name in names]
    yield [_loose(name) for name in _without_common_words(names)]


def _places(names: Sequence[str]) -> dict[str, int]:
    counts = Counter(names)
    return {name: place for place, name in enumerate(names) if counts[name] == 1}


def finder(names: Names) -> Callable[[str], int | None]:
    """What finds one word among `names`."""
    exact, *similar = map(_places, _spellings(names))

    def find(word: str) -> int | None:
        if word in exact:
            return exact[word]
        key = _loose(word)
        return next((places[key] for places in similar if key in places), None)

    return find


def order(what: str, names: Names, wanted: Names, may_have_more: bool = False) -> list[int]:
    """The place among `names` of each wanted label."""
    if names == wanted:
        return list(range(len(names)))
    if len(names) == len(wanted) or may_have_more:
        for ours, theirs in zip(_spellings(wanted), _spellings(names), strict=True):
            places = _places(theirs)
            if len(set(ours)) == len(ours) and all(name in places for name in ours):
                return [places[name] for name in ours]
    find, known = finder(names), finder(wanted)
    for label, name in enumerate(wanted):
        if find(name) is None:
            advice = "rename them, or pass an array to pair them by position"
            raise Error(f"{what} must have {name!r} once among its names: {advice}", label=label)
    extra = next((name for name in names if known(name) is None), None)
    raise Error(f"{what} has {extra!r}, which is no label" if extra else f"{what} repeats a name")
