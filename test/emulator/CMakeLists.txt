# Stand-ins for NVIDIA's driver and linker that interpret PTX; see docs/emulator.md. Not installed.

set(runtime "${PROJECT_SOURCE_DIR}/runtime")
set(folder "${PROJECT_BINARY_DIR}/lib/emulator")

add_library(kiln_emulator_images STATIC basics.cpp images.cpp
  "${runtime}/src/support/error.cpp" "${runtime}/src/binary/fat_binary.cpp")
set_target_properties(kiln_emulator_images PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(kiln_emulator_images PUBLIC .. "${runtime}" "${runtime}/include")
target_include_directories(kiln_emulator_images SYSTEM PRIVATE
  "${KILN_ZSTD_INCLUDE_DIR}" "${KILN_LZ4_INCLUDE_DIR}")
target_link_libraries(kiln_emulator_images PRIVATE "${KILN_ZSTD_LIBRARY}" "${KILN_LZ4_LIBRARY}")
# With its own C++ library, as a driver has: tests count the calls of their `operator new`.
target_link_options(kiln_emulator_images INTERFACE -static-libstdc++ LINKER:--exclude-libs,ALL
  LINKER:-Bsymbolic LINKER:-z,defs LINKER:-z,nodelete)

file(GLOB sources CONFIGURE_DEPENDS code/*.cpp driver/*.cpp instructions/*.cpp machine/*.cpp ptx/*.cpp)
add_library(kiln_emulator SHARED ${sources})
target_link_libraries(kiln_emulator PRIVATE kiln_emulator_images)
target_precompile_headers(kiln_emulator PRIVATE precompiled.hpp)
# The loops over a warp's lanes must be vectorised in every build type, and each must round once.
target_compile_options(kiln_emulator PRIVATE -O2 -march=x86-64-v3 -fopenmp-simd -ffp-contract=off
  -fno-math-errno -fno-unroll-loops $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
set_target_properties(kiln_emulator PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${folder}")

# Kiln finds it when CUDA_HOME names the emulator's folder.
add_library(kiln_emulator_linker SHARED linker/nvjitlink.cpp)
target_link_libraries(kiln_emulator_linker PRIVATE kiln_emulator_images)
set_target_properties(kiln_emulator_linker PROPERTIES
  OUTPUT_NAME nvJitLink SOVERSION 13 LIBRARY_OUTPUT_DIRECTORY "${folder}/lib")
add_dependencies(kiln_emulator kiln_emulator_linker)

# The programs of test/emulated, which run hand-written PTX on the emulator or a GPU.
foreach(name IN ITEMS control instructions snippet tensor_cores)
  add_executable(ptx_${name} clients/${name}.cpp)
  target_include_directories(ptx_${name} PRIVATE "${runtime}" ../support)
  target_link_libraries(ptx_${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()
