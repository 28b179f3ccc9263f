# One program holds every side of the first suite. Each kernel is a pair of files in kernels/.

if(NOT compiler_loads_plugin)
  message(FATAL_ERROR "The benchmarks need the plugin, and Clang ${KILN_CLANG_VERSION} to load it")
endif()

set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The card that the benchmarks are built for")
set(CMAKE_CUDA_STANDARD 17)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
find_package(benchmark REQUIRED)

# CMake 3.25 does not know that nvcc has C++20, so this library must not link libkiln, which asks
# for it.
file(GLOB nvcc_sources CONFIGURE_DEPENDS *.cu harness/*.cu kernels/*.cu)
add_library(kiln_bench_nvcc OBJECT ${nvcc_sources})
target_include_directories(kiln_bench_nvcc PRIVATE .)
target_compile_options(kiln_bench_nvcc PRIVATE -O3)

file(GLOB sources CONFIGURE_DEPENDS *.cpp harness/*.cpp kernels/*.cpp)
add_executable(kiln_bench ${sources} $<TARGET_OBJECTS:kiln_bench_nvcc>)
target_include_directories(kiln_bench PRIVATE .)
target_compile_options(kiln_bench PRIVATE -O3)
target_compile_definitions(kiln_bench PRIVATE BUILD_TYPE="$<CONFIG>")
target_link_libraries(kiln_bench PRIVATE benchmark::benchmark CUDA::cudart_static)

list(TRANSFORM CMAKE_CUDA_ARCHITECTURES PREPEND sm_ OUTPUT_VARIABLE architectures)
kiln_enable(kiln_bench ARCHITECTURES ${architectures})

add_subdirectory(second)

add_executable(kiln_bench_cpu cpu/openmp.cpp)
target_include_directories(kiln_bench_cpu PRIVATE .)
target_compile_options(kiln_bench_cpu PRIVATE -O3 -fopenmp)
target_link_libraries(kiln_bench_cpu PRIVATE benchmark::benchmark -fopenmp)
kiln_enable(kiln_bench_cpu)

# The two libraries that ufuncs/compare.py loads.
add_library(kiln_side MODULE ufuncs/kiln_side.cpp)
target_compile_options(kiln_side PRIVATE -O3)
set_target_properties(kiln_side PROPERTIES CXX_VISIBILITY_PRESET default)
kiln_enable(kiln_side ARCHITECTURES ${architectures})
add_library(cub_side MODULE ufuncs/cub_side.cu)

# The examples that tiles/against_libraries.py loads.
foreach(example matmul attention)
  foreach(architecture sm_80 sm_90a)
    add_library(${example}_${architecture} MODULE ../examples/${example}.cpp)
    set_target_properties(${example}_${architecture} PROPERTIES CXX_VISIBILITY_PRESET default)
    kiln_enable(${example}_${architecture} ARCHITECTURES ${architecture})
  endforeach()
endforeach()

# The particle example as it is, and as one file without the link step.
file(GLOB particle_sources ../examples/particles/*.cpp)
add_executable(kiln_bench_particles_files ${particle_sources})
kiln_enable(kiln_bench_particles_files WHOLE_PROGRAM ARCHITECTURES ${architectures})
add_executable(kiln_bench_particles_joined ${particle_sources})
set_target_properties(kiln_bench_particles_joined PROPERTIES UNITY_BUILD ON)
kiln_enable(kiln_bench_particles_joined ARCHITECTURES ${architectures})
add_executable(kiln_bench_particles_cuda algorithms/particles.cu)
target_compile_options(kiln_bench_particles_cuda PRIVATE -O3)

add_library(kiln_bench_cub OBJECT algorithms/cub_side.cu)
target_compile_options(kiln_bench_cub PRIVATE -O3)
add_executable(kiln_bench_algorithms
  algorithms/against_cub.cpp algorithms/kiln_side.cpp $<TARGET_OBJECTS:kiln_bench_cub>)
target_include_directories(kiln_bench_algorithms PRIVATE .)
target_compile_options(kiln_bench_algorithms PRIVATE -O3)
target_link_libraries(kiln_bench_algorithms PRIVATE CUDA::cudart_static)
kiln_enable(kiln_bench_algorithms ARCHITECTURES ${architectures})

find_package(TBB REQUIRED)
add_executable(kiln_bench_cpu_algorithms cpu/algorithms.cpp)
target_compile_options(kiln_bench_cpu_algorithms PRIVATE -O3 -Wno-deprecated-declarations -Wno-pass-failed)
target_link_libraries(kiln_bench_cpu_algorithms PRIVATE TBB::tbb)
kiln_enable(kiln_bench_cpu_algorithms)
