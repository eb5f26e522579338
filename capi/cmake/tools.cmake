# Finds the GNU or LLVM programs that seal the archive. CMake's own choices may be absent, or not
# what they are called: some toolchain files name the compiler as the linker. So each is tried.

# An object of the target, without code. Rust makes it, since the C flags may be for another.
function(labelmeter_make_sample target build_core sample)
    set(rustc "${LABELMETER_RUSTC}")
    if(build_core)
        file(WRITE "${sample}.rs" "#![feature(no_core)]\n#![no_core]\n")
        list(PREPEND rustc "${CMAKE_COMMAND}" -E env RUSTC_BOOTSTRAP=1)
    else()
        file(WRITE "${sample}.rs" "#![no_std]\n")
    endif()
    labelmeter_ask(nothing ${rustc} --target ${target} --crate-name sample --crate-type lib
        --emit obj -o "${sample}" "${sample}.rs")
endfunction()

# The first program that succeeds with the ARGUMENTS: the GNU or the LLVM one as the compiler knows
# them, its own kind first, or else CMake's choice. Without one, the result is empty.
function(labelmeter_find_tool result)
    cmake_parse_arguments(PARSE_ARGV 1 tool "" "GNU;LLVM;CMAKE_CHOICE" ARGUMENTS)
    separate_arguments(compiler NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1}")
    list(PREPEND compiler "${CMAKE_C_COMPILER}")
    set(names ${tool_GNU} ${tool_LLVM})
    if(CMAKE_C_COMPILER_ID MATCHES "Clang")
        list(REVERSE names)
        if(CMAKE_C_COMPILER_TARGET)
            list(APPEND compiler --target=${CMAKE_C_COMPILER_TARGET})
        endif()
    endif()
    set(candidates "")
    foreach(name IN LISTS names)
        execute_process(COMMAND ${compiler} -print-prog-name=${name}
            OUTPUT_VARIABLE program OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
        list(APPEND candidates ${program})
    endforeach()

    set(${result} "" PARENT_SCOPE)
    foreach(program IN LISTS candidates tool_CMAKE_CHOICE names)
        execute_process(COMMAND "${program}" ${tool_ARGUMENTS}
            RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
        if(NOT failed)
            set(${result} "${program}" PARENT_SCOPE)
            return()
        endif()
    endforeach()
endfunction()

# Sets seal_sample, and those of seal_nm, seal_objcopy, seal_ld and seal_ar that the format needs.
# `missing` names the programs not found.
function(labelmeter_find_sealing_tools target format build_core missing)
    set(folder "${PROJECT_BINARY_DIR}/CMakeFiles/labelmeter-tools")
    set(sample "${folder}/sample.o")
    file(REMOVE_RECURSE "${folder}")
    labelmeter_make_sample(${target} ${build_core} "${sample}")
    set(seal_sample "${sample}" PARENT_SCOPE)

    set(tools nm objcopy)
    set(gnu_nm GNU nm CMAKE_CHOICE "${CMAKE_NM}")
    set(gnu_objcopy GNU objcopy CMAKE_CHOICE "${CMAKE_OBJCOPY}")
    if(format STREQUAL "ELF")
        list(APPEND tools ld ar)
        labelmeter_emulation(${target} emulation)
        labelmeter_find_tool(ld GNU ld LLVM ld.lld CMAKE_CHOICE "${CMAKE_LINKER}"
            ARGUMENTS ${emulation} -r --no-gc-sections "${sample}" -o "${sample}.ld")
        labelmeter_find_tool(ar GNU ar LLVM llvm-ar CMAKE_CHOICE "${CMAKE_AR}"
            ARGUMENTS rcsD "${sample}.a" "${sample}")
    elseif(NOT target MATCHES "-windows-gnu$")
        # GNU's tools may accept these formats, but only LLVM's are made for them.
        set(gnu_nm "")
        set(gnu_objcopy "")
    endif()
    if(format STREQUAL "Mach-O")
        list(APPEND tools ar)
        labelmeter_find_tool(ar LLVM llvm-ar ARGUMENTS qcD "${sample}.a" "${sample}")
    endif()
    labelmeter_find_tool(nm ${gnu_nm} LLVM llvm-nm ARGUMENTS --extern-only "${sample}")
    labelmeter_find_tool(objcopy ${gnu_objcopy} LLVM llvm-objcopy
        ARGUMENTS --strip-debug "${sample}" "${sample}.objcopy")

    set(absent "")
    foreach(tool IN LISTS tools)
        set(seal_${tool} "${${tool}}" PARENT_SCOPE)
        if(NOT ${tool})
            list(APPEND absent ${tool})
        endif()
    endforeach()
    list(JOIN absent ", " absent)
    set(${missing} "${absent}" PARENT_SCOPE)
endfunction()
