"""Packages one of this SDK's libraries: `conan create` this folder."""

import re
from pathlib import Path
from typing import ClassVar

from conan import ConanFile
from conan.errors import ConanException, ConanInvalidConfiguration
from conan.tools.files import copy

TARGETS = {
    ("Linux", "x86_64"): "x86_64-unknown-linux-gnu",
    ("Linux", "armv8"): "aarch64-unknown-linux-gnu",
    ("Macos", "armv8"): "aarch64-apple-darwin",
    ("Windows", "x86_64"): "x86_64-pc-windows-gnu",
}
STATIC = ("liblabelmeter.a", "labelmeter.lib")


class Labelmeter(ConanFile):
    name = "labelmeter"
    version = "@VERSION@"
    description = "Multi-label metrics and learners without a heap"
    license = "MIT OR Apache-2.0"
    package_type = "library"
    settings = "os", "arch", "compiler"
    options: ClassVar = {
        "shared": [False, True],
        "profile": ["minimal", "monitor", "full"],
        "rust_target": [None, "ANY"],
    }
    default_options: ClassVar = {"shared": False, "profile": "full", "rust_target": None}
    exports_sources = "include/*", "lib/*", "licenses/*"
    no_copy_source = True

    def configure(self) -> None:
        # Conan's settings do not tell a microcontroller's float ABI, so there the user names it.
        if not self.options.rust_target:
            target = TARGETS.get((str(self.settings.os), str(self.settings.arch)))
            if target and self.settings.get_safe("compiler.runtime"):
                target = target.replace("windows-gnu", "windows-msvc")
            self.options.rust_target = target

    def validate(self) -> None:
        if not self.options.rust_target:
            raise ConanInvalidConfiguration("set the option rust_target to a folder of lib/")
        if self.options.shared and "-none-" in str(self.options.rust_target):
            raise ConanInvalidConfiguration("bare metal has no shared library")

    def package_id(self) -> None:
        self.info.settings.clear()

    def package(self) -> None:
        sdk, package = Path(self.source_folder), Path(self.package_folder)
        choice = f"{self.options.rust_target}/{self.options.profile}"
        folder = sdk / "lib" / choice
        if not folder.is_dir():
            raise ConanException(f"This SDK has no library for {choice}.")
        for name in "include", "licenses":
            copy(self, "*", sdk / name, package / name)
        copy(self, "labelmeter.pc", folder / "pkgconfig", package / "res")
        if self.options.shared:
            copy(self, "*.dll", folder, package / "bin")
            copy(self, "*", folder, package / "lib", excludes=(*STATIC, "*.dll", "pkgconfig"))
        else:
            for name in STATIC:
                copy(self, name, folder, package / "lib")

    def package_info(self) -> None:
        flags = Path(self.package_folder, "res/labelmeter.pc").read_text(encoding="utf-8")
        self.cpp_info.defines = re.findall(r"-D(LABELMETER_\w+)", flags)
        self.cpp_info.libs = ["labelmeter"]
        target = str(self.options.rust_target)
        if self.options.shared and "-windows-" in target:
            self.cpp_info.defines.append("LABELMETER_DLL")
            if target.endswith("-msvc"):
                self.cpp_info.libs = ["labelmeter.dll.lib"]
