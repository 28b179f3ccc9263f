# The compiler's wheel installs this as share/cmake/Kiln/KilnConfig.cmake, where CMake finds it from
# the environment's folder on PATH. The package itself is among Python's.

execute_process(COMMAND "${CMAKE_CURRENT_LIST_DIR}/../../../bin/kiln-c++" --print-kiln-prefix
  OUTPUT_VARIABLE _kiln_prefix OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
include("${_kiln_prefix}/lib/cmake/Kiln/KilnConfig.cmake")
unset(_kiln_prefix)

# CMake 3.28 scans every C++20 file for modules, with a tool that the wheel lacks.
if(NOT DEFINED CMAKE_CXX_SCAN_FOR_MODULES)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
endif()
