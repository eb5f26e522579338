//! The machines that programs run on, and their tools.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::root;

/// A machine. All but the host are emulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Platform {
    Host,
    Aarch64,
    CortexM0,
    CortexM4f,
    Rv32,
}
use Platform::*;

/// Every device gets this much flash and RAM, so that it can hold a whole data set.
const MEMORY: u32 = 4 << 20;

impl Platform {
    /// The microcontrollers.
    pub const DEVICES: [Self; 3] = [CortexM0, CortexM4f, Rv32];

    pub fn name(self) -> &'static str {
        match self {
            Host => "host",
            Aarch64 => "aarch64",
            CortexM0 => "cortex-m0",
            CortexM4f => "cortex-m4f",
            Rv32 => "rv32",
        }
    }

    /// A program of its GNU toolchain, such as `nm`.
    pub fn tool(self, name: &str) -> String {
        let prefix = match self {
            Host => "",
            Aarch64 => "aarch64-linux-gnu-",
            CortexM0 | CortexM4f => "arm-none-eabi-",
            Rv32 => "riscv64-unknown-elf-",
        };
        format!("{prefix}{name}")
    }

    /// Its CMake toolchain file.
    pub fn toolchain(self) -> Option<PathBuf> {
        let folder = match self {
            Host => return None,
            Aarch64 => "ffi-tests/cmake",
            _ => "examples/firmware/toolchains",
        };
        Some(root().join(format!("{folder}/{}.cmake", self.name())))
    }

    /// The flags that compile and link a program for it.
    pub(crate) fn flags(self) -> String {
        let (cpu, flash, ram) = match self {
            Host => return "-O1 -g".into(),
            Aarch64 => return "-O1 -static".into(),
            CortexM0 => ("-mcpu=cortex-m0", 0, 0x2000_0000),
            CortexM4f => (
                "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16",
                0,
                0x2000_0000,
            ),
            Rv32 => (
                "-march=rv32imac -mabi=ilp32",
                0x8000_0000_u32,
                0x8000_0000 + MEMORY,
            ),
        };
        format!(
            "{cpu} -Os --specs=picolibc.specs --oslib=semihost --crt0=semihost \
             -Wl,--gc-sections,--defsym=__stack_size=0x10000 \
             -Wl,--defsym=__flash={flash},--defsym=__flash_size={MEMORY} \
             -Wl,--defsym=__ram={ram},--defsym=__ram_size={MEMORY}"
        )
    }

    /// The command that runs `image`, and gives up on one that hangs.
    pub(crate) fn runner(self, image: &Path) -> Command {
        // `-icount` ties the clocks to the instructions, which `costs.c` counts by them.
        let emulator = match self {
            Host => String::new(),
            Aarch64 => "qemu-aarch64".into(),
            CortexM0 => format!(
                "qemu-system-arm -M microbit -icount shift=10 \
                 -global nrf51-soc.flash-size={MEMORY} -global nrf51-soc.sram-size={MEMORY}"
            ),
            CortexM4f => "qemu-system-arm -M mps2-an386 -icount shift=10".into(),
            Rv32 => "qemu-system-riscv32 -M virt -bios none -icount shift=0".into(),
        };
        let mut command = Command::new("timeout");
        command.args(["--foreground", "600"]);
        command.args(emulator.split_whitespace());
        if Self::DEVICES.contains(&self) {
            command.args(["-nographic", "-semihosting", "-kernel"]);
        }
        command.arg(image);
        command
    }
}
