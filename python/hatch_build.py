"""Builds the C library into the wheel, and puts its Rust sources into the sdist."""

import json
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

import tomlkit
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LICENSES = ["LICENSE-APACHE", "LICENSE-MIT"]
SOURCES = ["Cargo.lock", "build.rs", "src", "capi", *LICENSES]


def build_library(workspace: Path) -> Path:
    if not shutil.which("cargo"):
        raise RuntimeError("building labelmeter takes Rust 1.94 or later, with cargo on PATH")
    command = ["cargo", "build", "--release", "--package", "labelmeter-capi"]
    command.append("--message-format=json-render-diagnostics")
    messages = subprocess.run(command, cwd=workspace, check=True, stdout=subprocess.PIPE).stdout
    return next(
        Path(name)
        for message in map(json.loads, messages.splitlines())
        if "cdylib" in message.get("target", {}).get("kind", [])
        for name in message.get("filenames", [])
        if name.endswith((".so", ".dylib", ".dll"))
    )


def library_manifest(workspace: Path) -> str:
    """The workspace's manifest, less what an sdist leaves out."""
    manifest: Any = tomlkit.parse((workspace / "Cargo.toml").read_text(encoding="utf-8"))
    del manifest["dev-dependencies"], manifest["profile"]["dev"]
    manifest["workspace"]["members"] = manifest["workspace"]["default-members"] = ["capi"]
    return tomlkit.dumps(manifest)


class Hook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        workspace = root / "rust" if (root / "rust").is_dir() else root.parent
        included = build_data["force_include"]
        if self.target_name == "sdist":
            self.scratch = tempfile.TemporaryDirectory()
            manifest = Path(self.scratch.name, "Cargo.toml")
            manifest.write_text(library_manifest(workspace), encoding="utf-8")
            included[str(manifest)] = "rust/Cargo.toml"
            included.update({str(workspace / name): f"rust/{name}" for name in SOURCES})
            return

        library = build_library(workspace)
        if version == "editable":
            shutil.copy(library, root / "src" / "labelmeter")
        else:
            included[str(library)] = f"labelmeter/{library.name}"
        for name in LICENSES:
            build_data["extra_metadata"][str(workspace / name)] = name
        # ctypes ties the wheel to a platform, but to no version of Python.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
