# QEMU's generic RISC-V board, with picolibc's start-up code and linker script.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_COMPILER riscv64-unknown-elf-gcc)
set(CMAKE_C_FLAGS_INIT "-march=rv32imac -mabi=ilp32 --specs=picolibc.specs")
set(memory __flash=0x80000000 __flash_size=0x400000 __ram=0x80400000 __ram_size=0x400000)
list(JOIN memory ",--defsym=" symbols)
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "--oslib=semihost --crt0=semihost -Wl,--gc-sections,--defsym=${symbols}")
set(CMAKE_CROSSCOMPILING_EMULATOR
    qemu-system-riscv32 -M virt -bios none -nographic -semihosting -kernel)
