# A user's project. It builds labelmeter from LABELMETER_CHECKOUT, or else takes it from the SDK.
cmake_minimum_required(VERSION 3.21)
project(user C)

if(LABELMETER_CHECKOUT)
    add_subdirectory("${LABELMETER_CHECKOUT}" labelmeter)
else()
    find_package(labelmeter 0.1 REQUIRED)
endif()

add_executable(program main.c)
target_link_libraries(program PRIVATE labelmeter::labelmeter)
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
    target_sources(program PRIVATE vectors.c)
endif()

if(TARGET labelmeter::shared)
    add_executable(dynamic main.c)
    target_link_libraries(dynamic PRIVATE labelmeter::shared)
    if(WIN32)
        add_custom_command(TARGET dynamic POST_BUILD
            COMMAND "${CMAKE_COMMAND}" -E copy $<TARGET_RUNTIME_DLLS:dynamic> .)
    endif()
endif()
