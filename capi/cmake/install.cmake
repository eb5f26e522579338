# The install rules. Nothing installed names the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/labelmeter")
install(FILES include/labelmeter.h include/labelmeter.hpp TYPE INCLUDE)
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/labelmeter")
install(FILES "${archive}" TYPE LIB)
install(TARGETS ${libraries} EXPORT labelmeter)
install(EXPORT labelmeter NAMESPACE labelmeter:: FILE labelmeterConfig.cmake
    DESTINATION "${package_folder}")
write_basic_package_version_file(labelmeterConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/labelmeterConfigVersion.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH libdir_to_includedir
    "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN feature_macros " -D" feature_flags)
configure_file(capi/labelmeter.pc.in labelmeter.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/labelmeter.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
