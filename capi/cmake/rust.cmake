# Finds Rust, and the Rust target that matches the C toolchain.

# Sets LABELMETER_CARGO and LABELMETER_RUSTC.
function(labelmeter_find_rust)
    find_program(LABELMETER_CARGO cargo PATHS "$ENV{HOME}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
    get_filename_component(beside_cargo "${LABELMETER_CARGO}" DIRECTORY)
    find_program(LABELMETER_RUSTC rustc HINTS "${beside_cargo}" NO_CMAKE_FIND_ROOT_PATH)
    if(NOT LABELMETER_CARGO OR NOT LABELMETER_RUSTC)
        message(FATAL_ERROR "labelmeter needs cargo and rustc: install Rust from https://rustup.rs")
    endif()
endfunction()

# Runs where Cargo will, so that rustup picks the same toolchain for both.
function(labelmeter_ask result program)
    execute_process(COMMAND "${program}" ${ARGN}
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" RESULT_VARIABLE failed
        OUTPUT_VARIABLE answer ERROR_VARIABLE complaint OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(failed)
        message(FATAL_ERROR "labelmeter: ${program} failed:\n${complaint}")
    endif()
    set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# The macros that the C compiler predefines under the project's flags, or nothing if it won't tell.
function(labelmeter_predefined_macros result)
    string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
    separate_arguments(flags NATIVE_COMMAND
        "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}}")
    get_directory_property(options COMPILE_OPTIONS)
    string(GENEX_STRIP "${options}" options)
    list(FILTER options INCLUDE REGEX "^(-m|--target=)")
    if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILER_ID MATCHES "Clang")
        list(APPEND flags --target=${CMAKE_C_COMPILER_TARGET})
    endif()
    file(TOUCH "${PROJECT_BINARY_DIR}/empty.c")
    execute_process(
        COMMAND "${CMAKE_C_COMPILER}" ${flags} ${options} -dM -E "${PROJECT_BINARY_DIR}/empty.c"
        OUTPUT_VARIABLE macros ERROR_QUIET)
    set(${result} "${macros}" PARENT_SCOPE)
endfunction()

# The one Rust target that those macros describe, or nothing.
function(labelmeter_target_of macros result)
    set(target "")
    if(macros MATCHES "__ARMEB__|__AARCH64EB__|__ANDROID__|__riscv_32e")
        # These have near namesakes below that would not link.
    elseif(macros MATCHES "__ARM_ARCH_(6M|7M|7EM|8M_BASE|8M_MAIN)__")
        string(TOLOWER "thumbv${CMAKE_MATCH_1}-none-eabi" target)
        string(REPLACE "_" "." target "${target}")
        if(macros MATCHES "__ARM_PCS_VFP")
            string(APPEND target hf)
        endif()
    elseif(macros MATCHES "__linux__")
        execute_process(COMMAND "${CMAKE_C_COMPILER}" -dumpmachine OUTPUT_VARIABLE machine)
        if(macros MATCHES "__LP64__" AND macros MATCHES "__(x86_64|aarch64)__")
            set(target ${CMAKE_MATCH_1}-unknown-linux-gnu)
        elseif(macros MATCHES "__i386__")
            set(target i686-unknown-linux-gnu)
        elseif(macros MATCHES "__ARM_ARCH_7A__" AND macros MATCHES "__ARM_PCS_VFP")
            set(target armv7-unknown-linux-gnueabihf)
        endif()
        if(machine MATCHES "musl")
            string(REPLACE "-gnu" "-musl" target "${target}")
        endif()
    elseif(macros MATCHES "__riscv_xlen 32")
        set(base i)
        foreach(extension m a c)
            if(macros MATCHES "__riscv_${extension} ")
                string(APPEND base ${extension})
            endif()
        endforeach()
        if(macros MATCHES "__riscv_float_abi_soft" AND base MATCHES "^(i|im|imc|imac)$")
            set(target riscv32${base}-unknown-none-elf)
        elseif(macros MATCHES "__riscv_float_abi_single" AND base STREQUAL "imac")
            set(target riscv32imafc-unknown-none-elf)
        endif()
    endif()
    set(${result} "${target}" PARENT_SCOPE)
endfunction()

function(labelmeter_choose_rust_target result)
    set(target "${LABELMETER_RUST_TARGET}")
    if(NOT target)
        labelmeter_predefined_macros(macros)
        labelmeter_target_of("${macros}" target)
    endif()
    if(NOT target AND NOT CMAKE_CROSSCOMPILING)
        labelmeter_ask(target "${LABELMETER_RUSTC}" --print host-tuple)
    endif()
    if(NOT target)
        message(FATAL_ERROR
            "labelmeter cannot tell the Rust target from the C compiler and CMAKE_C_FLAGS. Pass\n"
            "  -DLABELMETER_RUST_TARGET=<triple>\n"
            "with a triple of `rustc --print target-list`, such as thumbv7em-none-eabihf.")
    endif()
    message(STATUS "labelmeter: Rust target ${target}")
    set(${result} ${target} PARENT_SCOPE)
endfunction()

# Whether Rust's `core` has to be built from source, for want of an installed one.
function(labelmeter_needs_core_built target result)
    labelmeter_ask(libraries "${LABELMETER_RUSTC}" --print target-libdir --target ${target})
    labelmeter_ask(sysroot "${LABELMETER_RUSTC}" --print sysroot)
    file(GLOB core "${libraries}/libcore-*.rlib")
    if(core)
        set(${result} OFF PARENT_SCOPE)
    elseif(EXISTS "${sysroot}/lib/rustlib/src/rust/library/core")
        message(STATUS "labelmeter: ${target} is not installed, so core is built from rust-src")
        set(${result} ON PARENT_SCOPE)
    else()
        message(FATAL_ERROR
            "labelmeter: Rust's library for ${target} is not installed. Run one of\n"
            "  rustup target add ${target}\n"
            "  rustup component add rust-src\n")
    endif()
endfunction()
