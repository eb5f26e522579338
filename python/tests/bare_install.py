"""Run by scripts/release-check where NumPy and narwhals are the only other packages."""

import importlib.metadata
import importlib.resources

import labelmeter

installed = {package.name for package in importlib.metadata.distributions()}
assert installed == {"labelmeter", "narwhals", "numpy"}, installed
assert importlib.resources.files("labelmeter").joinpath("py.typed").is_file()
assert labelmeter.evaluate([[0, 1, 0]], [[0.9, 0.6, 0.1]])["ranking_loss"] == 0.5
assert labelmeter.metrics.f1_score([[1, 1]], [[1, 0]], average="macro") == 0.5
