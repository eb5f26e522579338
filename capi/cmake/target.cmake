# Asks the compiler which Rust targets suit it. The source build and the SDK's package share this.

# The answer of target.h under this directory's flags and options, the closest target first.
function(labelmeter_suitable_targets result)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/labelmeter-target")
    set(source "${folder}/target.c")
    if(NOT CMAKE_C_COMPILER_LOADED)
        set(source "${folder}/target.cpp")
    endif()
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/target.h" "${source}" COPYONLY)

    # A target carries the options into try_compile, which evaluates their generator expressions
    # and SHELL: groups. It cannot evaluate those that name another of the project's targets.
    get_directory_property(options COMPILE_OPTIONS)
    labelmeter_without_target_expressions("${options}" options)
    if(NOT TARGET labelmeter_directory_options)
        add_library(labelmeter_directory_options INTERFACE IMPORTED)
    endif()
    set_property(TARGET labelmeter_directory_options PROPERTY INTERFACE_COMPILE_OPTIONS "${options}")

    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    set(CMAKE_TRY_COMPILE_CONFIGURATION "${CMAKE_BUILD_TYPE}")
    try_compile(labelmeter_target_is_unknown "${folder}" "${source}"
        LINK_LIBRARIES labelmeter_directory_options OUTPUT_VARIABLE output)
    unset(labelmeter_target_is_unknown CACHE)
    string(REGEX MATCH "RUST_TARGETS=([-a-z0-9_.,]+)" answer "${output}")
    string(REPLACE "," ";" targets "${CMAKE_MATCH_1}")
    set(${result} "${targets}" PARENT_SCOPE)
endfunction()

function(labelmeter_without_target_expressions options result)
    set(kept "")
    set(option "")
    foreach(piece IN LISTS options)
        # An expression may hold semicolons, so it is whole only once its brackets close.
        list(APPEND option "${piece}")
        string(GENEX_STRIP "${option}" outside)
        if(NOT outside MATCHES "\\$<")
            if(NOT option MATCHES "\\$<TARGET_")
                list(APPEND kept "${option}")
            endif()
            set(option "")
        endif()
    endforeach()
    set(${result} "${kept}" PARENT_SCOPE)
endfunction()
