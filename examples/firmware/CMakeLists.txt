# Builds the firmware and runs it under QEMU:
#   cmake -S examples/firmware -B build/m0 --toolchain toolchains/cortex-m0.cmake
#   cmake --build build/m0 --target run
cmake_minimum_required(VERSION 3.21)
project(monitor C)

set(LABELMETER_CHECKOUT "${PROJECT_SOURCE_DIR}/../.." CACHE PATH "labelmeter's source")
set(LABELMETER_PROFILE monitor) # or minimal, or the default, full
add_subdirectory("${LABELMETER_CHECKOUT}" labelmeter)

add_executable(monitor monitor.c)
target_link_libraries(monitor PRIVATE labelmeter::labelmeter)
if(CMAKE_C_COMPILER MATCHES "arm-none-eabi")
    target_sources(monitor PRIVATE vectors.c)
endif()
target_compile_options(monitor PRIVATE -Os -Wall -Wextra -Werror)

add_custom_target(run COMMAND monitor USES_TERMINAL)
