# Finds Rust, and the Rust target that matches the C toolchain.
include("${CMAKE_CURRENT_LIST_DIR}/target.cmake")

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

function(labelmeter_choose_rust_target result)
    set(target "${LABELMETER_RUST_TARGET}")
    if(NOT target)
        labelmeter_suitable_targets(targets)
        list(POP_FRONT targets target)
    endif()
    if(NOT target AND NOT CMAKE_CROSSCOMPILING)
        labelmeter_ask(target "${LABELMETER_RUSTC}" --print host-tuple)
    endif()
    if(NOT target)
        message(FATAL_ERROR
            "labelmeter cannot tell the Rust target from the C compiler and its flags. Pass\n"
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
