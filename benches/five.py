#!/usr/bin/env python3
"""Turns the latest `cargo bench --bench five` into the tables of docs/performance.md and a plot.

Needs matplotlib.
"""

import json
from pathlib import Path

import matplotlib.pyplot as plt

ROOT = Path(__file__).resolve().parent.parent
Shape = tuple[int, int]
Times = dict[str, dict[Shape, float]]

# A row is one benchmark's time, or the ratio of two.
ROWS = [
    ("the five, f32", "five/f32", None),
    ("the five, f64", "five/f64", None),
    ("the five, int8", "five/int8", None),
    ("the five by `sort_unstable`, f32", "five/sort", None),
    ("**times as fast as that sort**", "five/sort", "five/f32"),
    ("**times a read of the input**", "five/f32", "read/f32"),
    ("sets, from f32 scores", "sets/f32", None),
    ("**times a read of the input**", "sets/f32", "read/f32"),
    ("sets, from predicted bytes", "sets/predictions", None),
    ("**times a read of the input**", "sets/predictions", "read/predictions"),
]


def read_times() -> Times:
    """Each benchmark's nanoseconds a row, by shape. Noise only adds, so it is the best sample."""
    times: Times = {}
    for path in (ROOT / "target/criterion").glob("*/*/new/benchmark.json"):
        about = json.loads(path.read_text())
        samples = json.loads(path.with_name("sample.json").read_text())
        best = min(
            time / runs for time, runs in zip(samples["times"], samples["iters"], strict=True)
        )
        labels, relevant = map(int, about["group_id"].split("-"))
        row_time = best / about["throughput"]["Elements"]
        times.setdefault(about["function_id"], {})[labels, relevant] = row_time
    return times


def figure(number: float) -> str:
    return f"{number:.1f}" if number < 10 else f"{float(f'{number:.3g}'):,.0f}"


def print_table(times: Times, shapes: list[Shape]) -> None:
    print("| |", " | ".join(f"{labels}/{relevant}" for labels, relevant in shapes), "|")
    print("| --- |" + " ---: |" * len(shapes))
    for title, name, unit in ROWS:
        cells = (times[name][shape] / (times[unit][shape] if unit else 1) for shape in shapes)
        print(f"| {title} |", " | ".join(map(figure, cells)), "|")


def print_uses(times: Times) -> None:
    """Each use's time over that of the plain five, on the same rows."""
    unit = times["uses/five"]
    shapes = sorted(unit)
    print("\n| use |", " | ".join(f"{labels}/{relevant}" for labels, relevant in shapes), "|")
    print("| --- |" + " ---: |" * len(shapes))
    for name in sorted(name for name in times if name.startswith("uses/") and name != "uses/five"):
        cells = (figure(times[name][shape] / unit[shape]) for shape in shapes)
        print(f"| `{name.removeprefix('uses/')}` |", " | ".join(cells), "|")


def plot(times: Times, shapes: list[Shape]) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "labelmeter"})
    canvas, axes = plt.subplots(figsize=(7.5, 3.2), layout="constrained")
    names = [f"{labels}/{relevant}" for labels, relevant in shapes]
    for title, name, colour in [
        ("a sort of each row", "five/sort", "#c0602a"),
        ("labelmeter", "five/f32", "#1f5fa8"),
        ("a plain read", "read/f32", "#777777"),
    ]:
        cell_times = [times[name][shape] / shape[0] for shape in shapes]
        axes.plot(names, cell_times, "o-", color=colour)
        end = (len(shapes) - 1, cell_times[-1])
        axes.annotate(title, end, (8, 0), textcoords="offset points", color=colour, va="center")
    axes.set(yscale="log", xlabel="labels / relevant labels", ylabel="nanoseconds a cell")
    axes.set_title("The five metrics of f32 scores, on one core", loc="left")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    canvas.savefig(ROOT / "docs/speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    measured = read_times()
    print_table(measured, sorted(measured["five/f32"]))
    print_uses(measured)
    plot(measured, sorted(measured["five/f32"]))
