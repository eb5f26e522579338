# MSVC's ABI without Microsoft's SDK. The little that is needed of a C runtime comes from Windows'
# own msvcrt.dll and ntdll.dll, so the DLL needs no redistributable.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET x86_64-pc-windows-msvc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_C_STANDARD_LIBRARIES "" CACHE STRING "")

# Nothing reads _fltused. It only has to exist.
set(windows_runtime "-Wl,/nodefaultlib,/manifest:no,/alternatename:_fltused=__ImageBase")
foreach(dll msvcrt ntdll)
    set(imports "${CMAKE_BINARY_DIR}/${dll}.lib")
    execute_process(
        COMMAND llvm-dlltool -m i386:x86-64 -d "${CMAKE_CURRENT_LIST_DIR}/${dll}.def" -l "${imports}"
        COMMAND_ERROR_IS_FATAL ANY)
    string(APPEND windows_runtime " \"${imports}\"")
endforeach()
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-Wl,/noentry,/Brepro ${windows_runtime}")
