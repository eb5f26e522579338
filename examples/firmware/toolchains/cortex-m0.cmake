# The BBC micro:bit: 256 KiB of flash and 16 KiB of RAM.
set(cpu "-mcpu=cortex-m0")
set(machine microbit)
include("${CMAKE_CURRENT_LIST_DIR}/newlib.cmake")
