# Each example checks its own result, and so is a test too.

# kiln_add_example(NAME [argument of the test...])
function(kiln_add_example name)
  add_executable(${name} ${name}.cpp)
  kiln_enable(${name})
  add_test(NAME example_${name} COMMAND ${name} ${ARGN})
  set_tests_properties(example_${name} PROPERTIES LABELS backend TIMEOUT 300)
endfunction()

kiln_add_example(minimal)
kiln_add_example(heat_plate heat_plate.png 100)

find_package(Eigen3 REQUIRED NO_MODULE)
kiln_add_example(eigen_svd)
target_link_libraries(eigen_svd PRIVATE Eigen3::Eigen)
kiln_add_example(conjugate_gradient 24)
