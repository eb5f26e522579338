//! Building from source under the toolchains that people have.

use std::fs;
use std::process::Command;

use labelmeter_ffi_tests::Features::Minimal;
use labelmeter_ffi_tests::Platform::{self, CortexM4f, Host};
use labelmeter_ffi_tests::{Library, Outside, Program, QUICKSTART, Rows, cmake_options, root};

/// The options for the minimal profile, less the platform's usual toolchain file.
fn options(platform: Platform) -> Vec<String> {
    let mut options = cmake_options(platform, Minimal);
    options.retain(|option| !option.starts_with("-DCMAKE_TOOLCHAIN_FILE="));
    options
}

fn firmware_runs(toolchain: &str) {
    let script = r#"
        cmake -B build -Werror=dev --toolchain "$CHECKOUT/$1" -DLABELMETER_CHECKOUT="$CHECKOUT" "${@:2}"
        grep 'seal_ld .*arm-none-eabi' build/labelmeter/build.cmake
        cmake --build build
        timeout 60 qemu-system-arm -M mps2-an386 -nographic -semihosting -kernel build/program.elf"#;
    let arguments = [vec![toolchain.into()], options(CortexM4f)].concat();
    let printed = Outside::with_project("examples/quickstart.c").shell(script, &arguments);
    assert!(printed.contains("Rust target thumbv7em-none-eabihf\n"));
    assert!(printed.contains(QUICKSTART), "{printed}");
}

#[test]
fn cubemx_names_the_compiler_as_its_linker() {
    firmware_runs("ffi-tests/cmake/cubemx.cmake");
}

#[test]
fn the_float_abi_may_be_in_generator_expressions() {
    firmware_runs("ffi-tests/cmake/options.cmake");
}

/// What `build`, a CMake build tree of labelmeter, sealed with LLVM alone behaves as GNU's does.
fn llvm_sealed(outside: &Outside, build: &str, platform: Platform) {
    let build = outside.path().join(build);
    let step = fs::read_to_string(build.join("build.cmake")).unwrap();
    for tool in ["ld.lld", "llvm-nm", "llvm-objcopy", "llvm-ar"] {
        assert!(step.contains(tool), "{step}");
    }
    let by_llvm = Library::prebuilt(platform, Minimal, build.join("liblabelmeter.a"));
    let [by_llvm, by_gnu] = [by_llvm, Library::sealed(platform, Minimal)].map(|library| {
        let image = Program::new("ffi-tests/c/replay.c").link(&library);
        let rows = Rows::generate(30, 33).encode();
        let mut globals = library.symbols("--extern-only");
        globals.retain(|name| name != "_GLOBAL_OFFSET_TABLE_");
        (globals, image.give("rows.bin", &rows).run())
    });
    assert_eq!(by_llvm, by_gnu);
}

#[test]
fn clang_seals_firmware_with_llvm() {
    let outside = Outside::new();
    let script = r#"
        cmake -S "$CHECKOUT" -B build --toolchain "$CHECKOUT/ffi-tests/cmake/clang-cortex-m4f.cmake" "$@"
        cmake --build build"#;
    outside.shell(script, &options(CortexM4f));
    llvm_sealed(&outside, "build", CortexM4f);
}

#[test]
fn clang_seals_both_host_libraries_with_llvm() {
    let outside = Outside::with_project("examples/quickstart.c");
    let script = r#"
        CC=clang LDFLAGS=-fuse-ld=lld cmake -B build -DLABELMETER_CHECKOUT="$CHECKOUT" "$@"
        cmake --build build"#;
    outside.shell(script, &options(Host));
    let printed = outside.shell("build/program && build/dynamic", &[]);
    assert_eq!(printed, QUICKSTART.repeat(2));
    llvm_sealed(&outside, "build/labelmeter", Host);
}

#[test]
fn a_missing_tool_is_named_before_anything_is_built() {
    let script = r#"
        mkdir broken
        for tool in objcopy llvm-objcopy; do ln -s /bin/false broken/$tool; done
        ! PATH=$PWD/broken:$PATH cmake -S "$CHECKOUT" -B build -DCMAKE_OBJCOPY=objcopy"#;
    let said = Outside::new().shell(script, &[]);
    let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(said.contains(": objcopy. Install GNU binutils"), "{said}");
}

/// Each line is a compiler with its flags, then the Rust targets that suit it.
const TARGETS: &str = "\
arm-none-eabi-gcc -mcpu=cortex-m0plus: thumbv6m-none-eabi
arm-none-eabi-gcc -mcpu=cortex-m3: thumbv7m-none-eabi,thumbv6m-none-eabi
arm-none-eabi-gcc -mcpu=cortex-m4 -mfloat-abi=softfp: thumbv7em-none-eabi,thumbv7m-none-eabi,thumbv6m-none-eabi
arm-none-eabi-gcc -mcpu=cortex-m7 -mfloat-abi=hard: thumbv7em-none-eabihf
arm-none-eabi-gcc -mcpu=cortex-m23: thumbv8m.base-none-eabi,thumbv6m-none-eabi
arm-none-eabi-gcc -mcpu=cortex-m33: thumbv8m.main-none-eabi,thumbv7m-none-eabi,thumbv6m-none-eabi
arm-none-eabi-gcc -mcpu=cortex-m33 -mfloat-abi=hard: thumbv8m.main-none-eabihf,thumbv7em-none-eabihf
arm-none-eabi-gcc -mcpu=cortex-m33+nodsp -mfloat-abi=hard: thumbv8m.main-none-eabihf
arm-none-eabi-gcc -mcpu=cortex-m55+nofp -mfloat-abi=hard:
arm-none-eabi-gcc -mcpu=cortex-m4 -mbig-endian:
arm-none-eabi-gcc -mcpu=cortex-r5:
clang --target=arm-none-eabihf -mcpu=cortex-m55: thumbv8m.main-none-eabihf,thumbv7em-none-eabihf
riscv64-unknown-elf-gcc -march=rv32ic -mabi=ilp32: riscv32i-unknown-none-elf
riscv64-unknown-elf-gcc -march=rv32ima -mabi=ilp32: riscv32im-unknown-none-elf
riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32: riscv32imc-unknown-none-elf
riscv64-unknown-elf-gcc -march=rv32imafc -mabi=ilp32: riscv32imac-unknown-none-elf,riscv32imc-unknown-none-elf
riscv64-unknown-elf-gcc -march=rv32imafc -mabi=ilp32f: riscv32imafc-unknown-none-elf
riscv64-unknown-elf-gcc -march=rv32imafdc -mabi=ilp32d:
riscv64-unknown-elf-gcc -march=rv32emc -mabi=ilp32e:
aarch64-linux-gnu-gcc: aarch64-unknown-linux-gnu
clang --target=x86_64-linux-musl -nostdlibinc: x86_64-unknown-linux-musl
clang --target=x86_64-w64-mingw32: x86_64-pc-windows-gnu
clang --target=x86_64-pc-windows-msvc: x86_64-pc-windows-msvc
clang --target=arm64-apple-macos11: aarch64-apple-darwin
clang --target=arm64-apple-ios14:
clang --target=aarch64-linux-android:";

#[test]
fn each_compiler_tells_its_targets() {
    for line in TARGETS.lines() {
        let (command, wanted) = line.split_once(':').unwrap();
        let mut words = command.split(' ');
        let output = Command::new(words.next().unwrap())
            .args(words)
            .arg("-E")
            .arg(root().join("capi/cmake/target.h"))
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let answer = said.split_once("RUST_TARGETS=");
        let answer = answer.and_then(|(_, rest)| rest.lines().next());
        assert_eq!(answer.unwrap_or(&said), wanted.trim(), "{command}");
    }
}

/// What CMake says with these options, and a Rust that has no library for any target.
fn configure(options: &str) -> String {
    let script = r#"
        printf '#!/bin/sh\necho /nowhere\n' > rustc && chmod +x rustc
        ! cmake -S "$CHECKOUT" -B build -DLABELMETER_RUSTC="$PWD/rustc" \
            -DCMAKE_SYSTEM_NAME=Generic -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY $1"#;
    Outside::new().shell(script, &[options.into()])
}

#[test]
fn cmake_takes_the_closest_target_and_says_what_to_install() {
    for (options, advice) in [
        (
            "-DCMAKE_C_FLAGS=-mcpu=cortex-m3",
            "rustup target add thumbv7m-none-eabi\n",
        ),
        (
            "-DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-mcpu=cortex-m23",
            "rustup target add thumbv8m.base-none-eabi\n",
        ),
        ("", "-DLABELMETER_RUST_TARGET=<triple>"),
        (
            "-DLABELMETER_RUST_TARGET=armv7r-none-eabi",
            "rustup target add armv7r-none-eabi\n",
        ),
    ] {
        let said = configure(&format!("-DCMAKE_C_COMPILER=arm-none-eabi-gcc {options}"));
        assert!(said.contains(advice), "{said}");
    }
}
