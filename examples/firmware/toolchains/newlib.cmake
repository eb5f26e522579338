# What the Arm boards share: newlib-nano, whose printf has no floating point, and output by semihosting.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "${cpu} --specs=nano.specs")
set(CMAKE_EXE_LINKER_FLAGS_INIT
    "--specs=rdimon.specs -u _sbrk -u vectors -Wl,--gc-sections,--section-start=.vectors=0,-Tdata=0x20000000")
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-system-arm -M ${machine} -nographic -semihosting -kernel)
