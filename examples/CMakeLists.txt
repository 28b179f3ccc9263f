# Each example checks its own result, and so is a test too.

# kiln_add_example(NAME [argument of the test...] [ARCHITECTURES sm_80 ...])
function(kiln_add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" ARCHITECTURES)
  add_executable(${name} ${name}.cpp)
  kiln_enable(${name} ARCHITECTURES ${arg_ARCHITECTURES})
  kiln_add_program_test(example_${name} COMMAND ${name} ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(example_${name} PROPERTIES LABELS backend)
endfunction()

kiln_add_example(minimal)
kiln_add_example(smooth 10000)
kiln_add_example(heat_plate heat_plate.png 100)

find_package(Eigen3 REQUIRED NO_MODULE)
kiln_add_example(eigen_svd)
target_link_libraries(eigen_svd PRIVATE Eigen3::Eigen)
kiln_add_example(conjugate_gradient 24)
kiln_add_example(block_sort)
target_sources(block_sort PRIVATE block_sort_portable.cpp)
find_library(KILN_NVRTC_LIBRARY nvrtc HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
  PATH_SUFFIXES lib64 lib)
if(NOT KILN_NVRTC_LIBRARY) # Only the CPU back end does without compiling CUB.
  set_tests_properties(example_block_sort_emulated example_block_sort_eager PROPERTIES DISABLED ON)
endif()
kiln_add_example(monte_carlo 1024)

kiln_add_example(matmul 200 264 456 ARCHITECTURES sm_80 sm_90a)
kiln_add_example(attention 1 200 ARCHITECTURES sm_80 sm_90a)
# As an Ampere card, the emulator takes the other build.
set_property(TEST example_matmul_eager example_attention_eager APPEND PROPERTY
  ENVIRONMENT_MODIFICATION KILN_EMULATOR_SM=set:80)

add_subdirectory(particles)
kiln_add_program_test(example_particles COMMAND particles 512 20)
add_subdirectory(path_tracer)
kiln_add_program_test(example_path_tracer COMMAND path_tracer path_tracer.png 32 4)
set_tests_properties(example_particles example_path_tracer PROPERTIES LABELS backend)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
add_executable(heat_mpi heat_mpi.cpp)
kiln_enable(heat_mpi)
target_link_libraries(heat_mpi PRIVATE MPI::MPI_CXX)
# Open MPI refuses root, and more ranks than cores. On one machine shared memory is all it needs.
set(open_mpi_settings OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader)
foreach(ranks 2 3)
  kiln_add_program_test(example_heat_mpi_${ranks}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:heat_mpi> 100
    PROPERTIES ENVIRONMENT "${open_mpi_settings}"
    PASS_REGULAR_EXPRESSION "; ${ranks} ranks agree with one")
endforeach()
