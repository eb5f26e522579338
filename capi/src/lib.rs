//! Turns the core's `extern "C"` functions into a static and a shared library.
#![no_std]

extern crate labelmeter_core;

// Only std can unwind, and debug builds ask for that.
#[cfg(panic = "unwind")]
extern crate std;

/// The language requires a handler, though no release build has a path to it.
#[cfg(not(panic = "unwind"))]
#[panic_handler]
fn trap(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        // SAFETY: each instruction only raises the CPU's undefined-instruction fault.
        #[cfg(not(target_arch = "wasm32"))]
        unsafe {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            core::arch::asm!("ud2");
            #[cfg(any(target_arch = "arm", target_arch = "aarch64"))]
            core::arch::asm!("udf #0");
            #[cfg(any(target_arch = "riscv32", target_arch = "riscv64"))]
            core::arch::asm!("unimp");
        }
        #[cfg(target_arch = "wasm32")]
        core::arch::wasm32::unreachable();
    }
}

// On AArch64, the unwind tables of Rust's prebuilt 128-bit division name a routine that only std
// has, and the raw archive would not link. Nothing unwinds; if std is linked too, its routine wins.
#[cfg(all(not(panic = "unwind"), target_arch = "aarch64", target_os = "linux"))]
core::arch::global_asm!(
    ".pushsection .text.rust_eh_personality, \"ax\"",
    ".balign 4",
    ".weak rust_eh_personality",
    ".hidden rust_eh_personality",
    "rust_eh_personality: udf #0",
    ".popsection",
);

// The same holds for Apple's systems, on either CPU.
#[cfg(all(not(panic = "unwind"), target_vendor = "apple"))]
core::arch::global_asm!(
    ".balign 4",
    ".globl _rust_eh_personality",
    ".weak_definition _rust_eh_personality",
    ".private_extern _rust_eh_personality",
    "_rust_eh_personality:",
    #[cfg(target_arch = "aarch64")]
    "udf #0",
    #[cfg(target_arch = "x86_64")]
    "ud2",
);
