# Programs of MSVC's ABI without Microsoft's SDK: crt.h stands for its headers.
include("${CMAKE_CURRENT_LIST_DIR}/../../../capi/sdk/toolchains/x86_64-pc-windows-msvc.cmake")

set(crt "${CMAKE_BINARY_DIR}/crt")
foreach(header stdio.h stdlib.h string.h)
    configure_file("${CMAKE_CURRENT_LIST_DIR}/crt.h" "${crt}/${header}" COPYONLY)
endforeach()
execute_process(
    COMMAND llvm-dlltool -m i386:x86-64 -d "${CMAKE_CURRENT_LIST_DIR}/crt.def" -l "${crt}/crt.lib"
    COMMAND_ERROR_IS_FATAL ANY)
set(CMAKE_C_FLAGS_INIT "-isystem \"${crt}\"")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,/entry:start ${windows_runtime} \"${crt}/crt.lib\"")
