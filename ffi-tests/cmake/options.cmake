# The float ABI is only in generator expressions and SHELL: groups, beside options that mislead.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_EXECUTABLE_SUFFIX_C .elf)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

add_compile_options(-flto "SHELL:-mthumb -mcpu=cortex-m4"
    "$<$<COMPILE_LANGUAGE:C>:-mfloat-abi=hard;-mfpu=fpv4-sp-d16>"
    "$<$<COMPILE_LANGUAGE:Fortran>:-mfloat-abi=soft>")
add_link_options(-mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
    --specs=nano.specs -Wl,--gc-sections,--fatal-warnings @../board.flags)

get_property(in_try_compile GLOBAL PROPERTY IN_TRY_COMPILE)
if(NOT in_try_compile)
    add_compile_options("$<$<BOOL:$<TARGET_PROPERTY:program,NAME>>:-Wall;-Wextra>")
endif()
