# The package `kiln`. It holds libkiln and the headers; a library that it loads asks for libkiln by
# its soname, and so gets this copy.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
# With nanobind's own code in a package apart, one build serves every Python from 3.10 on. So the
# sources may use only that version's limited API.
nanobind_add_module(kiln_python BACKEND_MODULE nanobind_backend
  NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN kiln ${sources})
target_link_libraries(kiln_python PRIVATE kiln)
set_source_files_properties(src/module.cpp PROPERTIES
  COMPILE_DEFINITIONS KILN_VERSION="${PROJECT_VERSION}")
target_precompile_headers(kiln_python PRIVATE ../core/precompiled.hpp)

# With PYTHONPATH=build/python, the package works from the build tree.
set(package "${PROJECT_BINARY_DIR}/python/kiln")
set_target_properties(kiln_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "$ORIGIN/lib")
file(MAKE_DIRECTORY "${package}")
file(GLOB files CONFIGURE_DEPENDS kiln/*.py kiln/*.pyi kiln/*.cpp kiln/py.typed)
foreach(file IN LISTS files ITEMS "${PROJECT_SOURCE_DIR}/runtime/include" "${PROJECT_BINARY_DIR}/lib")
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()

set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS kiln_python LIBRARY DESTINATION kiln ${in_wheel})
# A wheel cannot hold links.
install(FILES $<TARGET_FILE:kiln> DESTINATION kiln/lib RENAME $<TARGET_SONAME_FILE_NAME:kiln> ${in_wheel})
install(DIRECTORY ../include DESTINATION kiln ${in_wheel})

# Without this, the package compiles each element type's algorithms at their first use.
if(compiler_loads_plugin)
  add_library(kiln_algorithms MODULE kiln/_algorithms.cpp)
  kiln_enable(kiln_algorithms)
  set_target_properties(kiln_algorithms PROPERTIES INSTALL_RPATH "$ORIGIN")
  install(TARGETS kiln_algorithms LIBRARY DESTINATION kiln/lib ${in_wheel})
endif()
