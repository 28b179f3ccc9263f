# The names that users of Kiln see, in this build tree and once installed. Every installed path is
# relative, so the prefix can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(Kiln::kiln ALIAS kiln)
install(TARGETS kiln EXPORT KilnTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY runtime/include/kiln TYPE INCLUDE)

file(RELATIVE_PATH bindir_to_libdir "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(kiln-inspect PROPERTIES INSTALL_RPATH "$ORIGIN/${bindir_to_libdir}")
install(TARGETS kiln-inspect)

if(TARGET kiln_plugin)
  add_library(Kiln::plugin ALIAS kiln_plugin)
  # Ninja starts to compile before a library that is depended on is linked, but waits for this.
  add_custom_target(kiln_plugin_built)
  add_dependencies(kiln_plugin_built kiln_plugin kiln-link)
  set_target_properties(kiln_plugin PROPERTIES
    EXPORT_NAME plugin
    EXPORT_PROPERTIES KILN_CLANG_VERSION
    KILN_CLANG_VERSION ${KILN_CLANG_VERSION}
    INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS kiln_plugin EXPORT KilnTargets LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  set_target_properties(kiln-link PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS kiln-link DESTINATION "${CMAKE_INSTALL_LIBDIR}/kiln")
  install(DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kiln" DESTINATION "${CMAKE_INSTALL_LIBDIR}"
    PATTERN kiln-link EXCLUDE)
  set(plugin_cflags [[-fplugin=${libdir}/libkiln_plugin.so -fpass-plugin=${libdir}/libkiln_plugin.so]])
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Kiln")
write_basic_package_version_file(KilnConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT KilnTargets NAMESPACE Kiln:: DESTINATION "${package_dir}")
install(FILES
  cmake/KilnConfig.cmake cmake/KilnEnable.cmake cmake/KilnSharedHolders.cmake
  "${PROJECT_BINARY_DIR}/KilnConfigVersion.cmake"
  DESTINATION "${package_dir}")

file(RELATIVE_PATH libdir_to_includedir
  "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/kiln.pc.in kiln.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/kiln.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
