# Away from a Mac, CMake does not know this, and would give the dylib no @rpath.
set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
