# `cpack` makes a Debian package and a tarball of what `cmake --install` installs.

if(TARGET kiln_plugin)
  set(CPACK_PACKAGE_NAME kiln)
  set(CPACK_PACKAGE_DESCRIPTION "The Clang plugin, the runtime and its headers.")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${KILN_CLANG_VERSION}, libllvm${KILN_CLANG_VERSION}")
  # The toolkit may as well come from pip or conda, and Debian 12's own is too old.
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cuda-nvcc-13-0, cmake, pkgconf")
  foreach(relation PROVIDES CONFLICTS REPLACES)
    set(CPACK_DEBIAN_PACKAGE_${relation} kiln-runtime)
  endforeach()
else()
  set(CPACK_PACKAGE_NAME kiln-runtime)
  set(CPACK_PACKAGE_DESCRIPTION "The runtime and its headers, without the Clang plugin.")
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Kiln developers")
set(CPACK_PACKAGE_FILE_NAME "${CPACK_PACKAGE_NAME}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# This also makes the package run ldconfig.
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# Else the source package would hold the build folder.
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
include(CPack)
