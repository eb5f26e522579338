# macOS without Apple's SDK: libSystem.tbd names the little that is needed of the system.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET arm64-apple-macos11)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
execute_process(COMMAND clang -print-prog-name=llvm-install-name-tool
    OUTPUT_VARIABLE CMAKE_INSTALL_NAME_TOOL OUTPUT_STRIP_TRAILING_WHITESPACE)
# Clang 14 gives lld the platform's version only if it takes it for a recent linker of Apple's.
set(CMAKE_SHARED_LINKER_FLAGS_INIT
    "-fuse-ld=lld -mlinker-version=520 -Wl,-dead_strip -L\"${CMAKE_CURRENT_LIST_DIR}\"")
# CMake resets the variable in this file after it has read the toolchain.
set(CMAKE_USER_MAKE_RULES_OVERRIDE_C "${CMAKE_CURRENT_LIST_DIR}/rpath.cmake")
