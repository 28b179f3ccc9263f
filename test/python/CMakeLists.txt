if(NOT KILN_BUILD_PYTHON OR NOT compiler_loads_plugin)
  return()
endif()
find_package(Python REQUIRED COMPONENTS Interpreter)

foreach(name IN ITEMS host_api kernels operations other ufuncs)
  add_library(python_${name} MODULE ${name}.cpp)
  kiln_enable(python_${name})
endforeach()
add_library(python_layer_norm MODULE "${PROJECT_SOURCE_DIR}/examples/layer_norm/kernels.cpp")
kiln_enable(python_layer_norm)

# PyTorch and JAX take seconds to import, so few tests do that.
set(with_jax "${CMAKE_CURRENT_SOURCE_DIR}/test_jax.py")
set(with_frameworks "${CMAKE_CURRENT_SOURCE_DIR}/test_torch.py"
  "${CMAKE_CURRENT_SOURCE_DIR}/test_ufunc_frameworks.py")
list(TRANSFORM with_frameworks PREPEND --ignore= OUTPUT_VARIABLE without_frameworks)
set(pytest "${Python_EXECUTABLE}" -m pytest "${CMAKE_CURRENT_SOURCE_DIR}" ${without_frameworks}
  "--ignore=${with_jax}")
set(environment
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
  "KILN_CXX=${CMAKE_CXX_COMPILER}"
  "KILN_PLUGIN=$<TARGET_FILE:kiln_plugin>"
  "KILN_TEST_LIBRARIES=$<TARGET_FILE_DIR:python_kernels>")
kiln_add_program_test(python COMMAND ${pytest} -k "not test_install and not test_compile"
  PROPERTIES ENVIRONMENT "${environment}")
kiln_add_program_test(python_jax COMMAND "${Python_EXECUTABLE}" -m pytest "${with_jax}"
  -k "not test_compile" PROPERTIES ENVIRONMENT "${environment}")
add_test(NAME python_frameworks COMMAND "${Python_EXECUTABLE}" -m pytest ${with_frameworks}
  "${with_jax}::test_compile_a_template_for_the_traced_types")
set_tests_properties(python_frameworks PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
# These spend their time in the compiler, so they are not repeated on the emulator.
add_test(NAME python_compile COMMAND ${pytest} -k test_compile)
add_test(NAME python_install COMMAND ${pytest} -k test_install)
set_tests_properties(python_compile python_install PROPERTIES
  TIMEOUT 900 ENVIRONMENT "${environment}")
# The longest tests start first, so that no core idles at the end.
set_tests_properties(python_compile python_frameworks python_install PROPERTIES COST 100)
