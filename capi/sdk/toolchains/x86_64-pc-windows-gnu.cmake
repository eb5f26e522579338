set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
# Without an entry point the DLL takes none of MinGW's start-up code.
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-nostartfiles -s -Wl,--entry=0,--no-insert-timestamp")
