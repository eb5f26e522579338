# Arm's MPS2 board with the AN386 image.
set(cpu "-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16")
set(machine mps2-an386)
include("${CMAKE_CURRENT_LIST_DIR}/newlib.cmake")
