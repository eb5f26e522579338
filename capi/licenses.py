#!/usr/bin/env python3
"""Copies into a folder the licences of labelmeter, and of all that its library links."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Rust's `core` and its arithmetic helpers, as the toolchain documents them.
RUST = [
    "COPYRIGHT-library.html",
    "licenses/Apache-2.0.txt",
    "licenses/LLVM-exception.txt",
    "licenses/MIT.txt",
]


def ask(command: str) -> str:
    return subprocess.check_output(command.split(), cwd=ROOT, encoding="utf-8")


def licenses() -> Iterator[tuple[str, list[Path]]]:
    yield "labelmeter", list(ROOT.glob("LICENSE-*"))
    documents = Path(ask("rustc --print sysroot").strip(), "share/doc/rust")
    yield "rust", [documents / name for name in RUST]

    tree = ask("cargo tree --locked -p labelmeter-capi --edges normal --target all --prefix none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    for package in json.loads(ask("cargo metadata --locked --format-version 1"))["packages"]:
        name, version = package["name"], package["version"]
        if package["source"] and (name, f"v{version}") in linked:
            yield f"{name}-{version}", list(Path(package["manifest_path"]).parent.glob("*LICENSE*"))


def main(folder: Path) -> None:
    for name, files in licenses():
        if not files:
            sys.exit(f"{name} comes without a licence file")
        (folder / name).mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copyfile(file, folder / name / file.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
