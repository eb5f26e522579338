cmake_minimum_required(VERSION 3.21)
project(test_package C)

find_package(labelmeter CONFIG REQUIRED)
add_executable(quickstart quickstart.c)
target_link_libraries(quickstart PRIVATE labelmeter::labelmeter)
