# One program holds every side of every benchmark. Each kernel is a pair of files in kernels/.

if(NOT compiler_loads_plugin)
  message(FATAL_ERROR "The benchmarks need the plugin, and Clang ${KILN_CLANG_VERSION} to load it")
endif()

set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The card that the benchmarks are built for")
set(CMAKE_CUDA_STANDARD 20)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
find_package(benchmark REQUIRED)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cpp kernels/*.cu)
add_executable(kiln_bench
  harness/allocations.cpp
  harness/arrays.cu
  harness/main.cpp
  harness/problem.cpp
  launch_overhead.cpp
  launch_overhead.cu
  ${kernels}
)
target_include_directories(kiln_bench PRIVATE .)
target_compile_options(kiln_bench PRIVATE -O3)
target_compile_definitions(kiln_bench PRIVATE BUILD_TYPE="$<CONFIG>")
target_link_libraries(kiln_bench PRIVATE benchmark::benchmark CUDA::cudart_static)

list(TRANSFORM CMAKE_CUDA_ARCHITECTURES PREPEND sm_ OUTPUT_VARIABLE architectures)
kiln_enable(kiln_bench ARCHITECTURES ${architectures})
