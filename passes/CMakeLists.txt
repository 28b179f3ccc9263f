# Finds the LLVM and Clang that the plugin is built for, as the target `kiln_llvm_headers`.
find_package(LLVM ${KILN_CLANG_VERSION}.1 REQUIRED CONFIG GLOBAL
  HINTS "/usr/lib/llvm-${KILN_CLANG_VERSION}")
find_library(KILN_CLANG_LIBRARY NAMES clang-cpp libclang-cpp.so.${KILN_CLANG_VERSION}.1 REQUIRED
  HINTS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "Kiln's plugin is built with Clang: pass -DCMAKE_CXX_COMPILER=clang++-"
    "${KILN_CLANG_VERSION}, or -DKILN_BUILD_PLUGIN=OFF for the runtime alone")
endif()

add_library(kiln_llvm_headers INTERFACE)
target_include_directories(kiln_llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(kiln_llvm_headers INTERFACE -fno-exceptions)
set(KILN_LLVM_TOOLS_FOLDER "${LLVM_TOOLS_BINARY_DIR}" PARENT_SCOPE)

# The device library: C++ that is compiled to bitcode now, and linked into kernels later.
set(device_library_flags
  -std=c++20 -O2 -fno-exceptions -fno-rtti -fno-builtin -Wall -Wextra -emit-llvm -c
  "-I${PROJECT_SOURCE_DIR}/runtime/include")
set(gpu_flags --target=nvptx64-nvidia-cuda -march=sm_75 -Xclang -target-feature -Xclang +ptx83
  -nogpulib -ffreestanding -fconvergent-functions)

function(kiln_add_device_bitcode name)
  add_custom_command(OUTPUT ${name}.bc DEPFILE ${name}.d DEPENDS gpu/library/${name}.cpp VERBATIM
    COMMAND "${LLVM_TOOLS_BINARY_DIR}/clang++" ${device_library_flags} ${ARGN} -MD -MF ${name}.d
            "${CMAKE_CURRENT_SOURCE_DIR}/gpu/library/${name}.cpp" -o ${name}.bc)
  set(device_bitcode ${device_bitcode} ${name}.bc PARENT_SCOPE)
endfunction()

kiln_add_device_bitcode(Primitives ${gpu_flags})
kiln_add_device_bitcode(Clusters ${gpu_flags})
kiln_add_device_bitcode(Failure ${gpu_flags})
# A lane may give a shuffle an undefined value; see outline/KeepGuards.cpp.
kiln_add_device_bitcode(Cooperation ${gpu_flags} -Xclang -no-enable-noundef-analysis)
kiln_add_device_bitcode(ExactMath ${gpu_flags} -fno-convergent-functions -ffp-contract=off
  -fno-unroll-loops)

# What stands in for the C and C++ libraries is built for the host, whose calls it must match.
foreach(part Complex Heap Numbers Strings)
  kiln_add_device_bitcode(${part} -Xclang -mno-constructor-aliases
    -fno-math-errno -fno-vectorize -fno-slp-vectorize -fno-unroll-loops)
endforeach()

# The parts may have different targets; the passes give them the one that they need.
add_custom_command(OUTPUT DeviceLibrary.bc DEPENDS ${device_bitcode} VERBATIM
  COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-link" --suppress-warnings ${device_bitcode}
          -o DeviceLibrary.bc)
set_source_files_properties(gpu/legalize/LinkDeviceLibrary.cpp PROPERTIES
  OBJECT_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/DeviceLibrary.bc"
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}" SKIP_PRECOMPILE_HEADERS ON)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/passes/gpu/library/")
add_library(kiln_passes STATIC ${sources})
target_include_directories(kiln_passes
  PUBLIC "${PROJECT_SOURCE_DIR}"
  PRIVATE "${PROJECT_SOURCE_DIR}/runtime/include")
target_link_libraries(kiln_passes PUBLIC kiln_core kiln_llvm_headers)
target_precompile_headers(kiln_passes PRIVATE Precompiled.h)
