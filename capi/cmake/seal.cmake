# Makes of a Rust archive a library in which only labelmeter_* is global.
#
# A raw archive exports Rust's own libm, arithmetic helpers and panic symbols, which displace the
# program's or clash with them. Sealed, they serve labelmeter alone. tools.cmake sets the seal_*
# variables.

# The format of a target's objects.
function(labelmeter_object_format target result)
    if(target MATCHES "-windows-")
        set(${result} COFF PARENT_SCOPE)
    elseif(target MATCHES "-apple-")
        set(${result} Mach-O PARENT_SCOPE)
    elseif(target MATCHES "^wasm")
        set(${result} Wasm PARENT_SCOPE)
    else()
        set(${result} ELF PARENT_SCOPE)
    endif()
endfunction()

# The flags for those linkers that assume their 64-bit sibling.
function(labelmeter_emulation target result)
    if(target MATCHES "^riscv32")
        set(${result} -m elf32lriscv PARENT_SCOPE)
    elseif(target MATCHES "^i.86")
        set(${result} -m elf_i386 PARENT_SCOPE)
    else()
        set(${result} "" PARENT_SCOPE)
    endif()
endfunction()

# An archive's global symbols: the functions of labelmeter.h, and the rest.
function(labelmeter_read_symbols archive public private)
    # An older nm complains of the bitcode that Rust's prebuilt objects carry beside their code.
    execute_process(COMMAND "${seal_nm}" --extern-only --defined-only "${archive}"
        OUTPUT_VARIABLE listing ERROR_QUIET)
    string(REGEX MATCHALL " [A-Z] [^ \r\n]+" symbols "${listing}")
    list(TRANSFORM symbols REPLACE "^ . " "")
    list(REMOVE_DUPLICATES symbols)
    set(functions ${symbols})
    list(FILTER functions INCLUDE REGEX "^_?labelmeter_")
    if(NOT functions)
        message(FATAL_ERROR "${seal_nm} finds no labelmeter function in ${archive}")
    endif()
    list(REMOVE_ITEM symbols ${functions})
    set(${public} ${functions} PARENT_SCOPE)
    set(${private} ${symbols} PARENT_SCOPE)
endfunction()

# For ELF: one object, whose other symbols are local. Each function keeps its section, so the
# program's --gc-sections still drops what it does not call.
function(labelmeter_seal_by_linking archive target object)
    labelmeter_read_symbols("${archive}" flags private)
    list(TRANSFORM flags PREPEND --undefined=)
    # Without groups, the final link cannot mistake a section for another Rust library's.
    set(unwanted .group .llvmbc .llvmcmd .llvm_addrsig)
    if(target MATCHES "-none")
        # Bare-metal GCC writes no such note, and ld warns where only some objects have one.
        list(APPEND unwanted .note.GNU-stack)
    else()
        # Unwind tables of Rust's prebuilt helpers name a routine that only std has. Nothing
        # unwinds, so any function will do.
        list(APPEND flags --defsym=rust_eh_personality=labelmeter_version)
    endif()
    list(TRANSFORM unwanted PREPEND --remove-section=)

    # lld learns the machine from the empty sample, since it does not look into archives for that.
    labelmeter_emulation(${target} emulation)
    execute_process(
        COMMAND "${seal_ld}" ${emulation} -r --gc-sections ${flags} "${archive}" "${seal_sample}"
            -o "${object}"
        COMMAND_ERROR_IS_FATAL ANY)
    execute_process(
        COMMAND "${seal_objcopy}" --wildcard --keep-global-symbol=labelmeter_* --strip-debug
            ${unwanted} "${object}"
        COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# For COFF and Mach-O, whose objects LLVM cannot join: the other symbols get names of our own.
# `exports` receives the list from which the linker makes the shared library.
function(labelmeter_seal_by_renaming archive format sealed exports)
    # The bitcode goes first, or nm may read it in place of the code.
    if(format STREQUAL "Mach-O")
        set(strip --remove-section=__LLVM,__bitcode --remove-section=__LLVM,__cmdline --strip-debug)
    else()
        # With --strip-debug, LLVM 14 truncates some of these objects.
        set(strip --remove-section=.llvmbc --remove-section=.llvmcmd)
    endif()
    set(objcopy "${seal_objcopy}" --enable-deterministic-archives)
    execute_process(COMMAND ${objcopy} ${strip} "${archive}" "${sealed}" COMMAND_ERROR_IS_FATAL ANY)

    labelmeter_read_symbols("${sealed}" public private)
    list(TRANSFORM private REPLACE "^(.+)$" "\\1 labelmeter_private.\\1\n")
    file(WRITE "${sealed}.names" ${private})
    execute_process(COMMAND ${objcopy} "--redefine-syms=${sealed}.names" "${sealed}"
        COMMAND_ERROR_IS_FATAL ANY)

    if(format STREQUAL "COFF")
        list(PREPEND public EXPORTS)
    else()
        # The objcopy of LLVM 14 leaves the members without the alignment that linkers expect.
        file(RENAME "${sealed}" "${sealed}.unaligned")
        execute_process(COMMAND "${seal_ar}" qcLD --format=darwin "${sealed}" "${sealed}.unaligned"
            COMMAND_ERROR_IS_FATAL ANY)
    endif()
    list(JOIN public "\n" public)
    file(CONFIGURE OUTPUT "${exports}" CONTENT "${public}\n")
endfunction()
