"""The examples in the manual and the docstrings."""

import doctest

from generated import ROOT

from labelmeter import _diff, _evaluate, _failures, metrics

MANUAL = ROOT / "docs/python.md"


def test_examples():
    for failed, attempted in (
        doctest.testfile(str(MANUAL), module_relative=False),
        *map(doctest.testmod, (_diff, _evaluate, _failures)),
    ):
        assert attempted and not failed


def test_the_manual_names_every_function():
    assert [name for name in metrics.__all__ if name not in MANUAL.read_text()] == []
