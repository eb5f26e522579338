#!/usr/bin/env python3
"""Prints the CPU time of `--interval` and `diff` over that of the plain evaluations.

It fails if a ratio is above 3, or above 10 with exact curves. Needs numpy, and
`cargo build --release` first. Linux only.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from peers import generate

# Each case's flags, and its limit.
CASES = {
    "the five": (["--families", "five"], 3),
    "all but curves": (["--json", "--families", "five,sets,ranking,top-k,probabilities"], 3),
    "all, binned curves": (["--json", "--sort-memory", "0"], 3),
    "all, exact curves": (["--json"], 10),
}


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=50, help="of both CSV files")
    parser.add_argument("--labels", type=int, nargs="+", default=[6, 174])
    default = Path(__file__).parents[2] / "target/release/labelmeter"
    parser.add_argument("--program", type=Path, default=default)
    arguments = parser.parse_args()

    print("| labels | metrics | `evaluate`, CPU s | `--interval` | `diff`, against two |")
    print("| --- " * 5 + "|")
    is_over = False
    with tempfile.TemporaryDirectory() as scratch:
        for labels in arguments.labels:
            truth, scores = generate(Path(scratch), arguments.megabytes, labels, "csv")
            evaluate = [str(arguments.program), "evaluate", "--truth", truth, "--scores", scores]
            diff = [str(arguments.program), "diff", "--truth", truth, scores, scores]
            for name, (flags, limit) in CASES.items():
                commands = evaluate, [*evaluate, "--interval"], diff
                plain, one, two = (cpu_seconds(command + flags) for command in commands)
                ratios = one / plain, two / plain / 2
                is_over |= max(ratios) > limit
                cells = f"{plain:.2f} | {ratios[0]:.1f}x | {ratios[1]:.1f}x"
                print(f"| {labels} | {name} | {cells} |", flush=True)
    if is_over:
        sys.exit("a ratio is above its limit")


if __name__ == "__main__":
    main()
