#!/usr/bin/env python3
"""Prints the CPU seconds that learners take on large generated data, on one thread.

Needs the Python package, with its `learn` extra.
"""

import time
from typing import Any

import numpy as np
from scipy import sparse

from labelmeter.learn import SMLC, Logistic, MLkNN, Prototypes


def report(data: str, features: Any, labels: int, learners: list[Any]) -> None:
    """Each label is a noisy linear rule, which holds for a tenth of the rows."""
    random = np.random.default_rng(1)
    margins = features @ random.normal(size=(features.shape[1], labels))
    margins += random.normal(size=margins.shape) * margins.std() / 2
    truth = margins > np.quantile(margins, 0.9, axis=0)
    for learner in learners:
        start = time.process_time()
        learner.fit(features, truth)
        print(f"| {data}, {labels} labels | {learner} | {time.process_time() - start:.1f} |")


def main() -> None:
    random = np.random.default_rng(0)
    dense = random.normal(size=(20_000, 500)).astype(np.float32)
    report("20,000 x 500", dense, 20, [Prototypes(), Prototypes(2**18), Logistic()])
    words = sparse.csr_array(random.random((4880, 1836)) < 69 / 1836, dtype=np.float32)
    report("4,880 x 1,836, sparse", words, 159, [SMLC(), MLkNN(), Prototypes(), Logistic()])


if __name__ == "__main__":
    main()
