# GoogleTest programs live in the folders that have a CMakeLists.txt; lit runs all the others.

find_package(GTest REQUIRED)

# kiln_add_program_test(NAME COMMAND word... [PROPERTIES name value...])
# Adds the test, and the same on the emulator as NAME_emulated and, with eager variants, NAME_eager.
function(kiln_add_program_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;PROPERTIES")
  foreach(test IN ITEMS ${name} ${name}_emulated ${name}_eager)
    add_test(NAME ${test} COMMAND ${arg_COMMAND})
    set_tests_properties(${test} PROPERTIES TIMEOUT 300 ${arg_PROPERTIES})
  endforeach()
  set(emulator "$<TARGET_FILE_DIR:kiln_emulator>")
  # The emulator's linker comes first, and the rest of the toolkit after it.
  set(settings "KILN_DEVICE=set:cuda" "LD_LIBRARY_PATH=path_list_prepend:${emulator}"
    "CUDA_HOME=set:${emulator}")
  if(DEFINED ENV{CUDA_HOME})
    list(APPEND settings "CUDA_PATH=set:$ENV{CUDA_HOME}")
  endif()
  set_tests_properties(${name}_emulated ${name}_eager PROPERTIES
    ENVIRONMENT_MODIFICATION "${settings}")
  set_property(TEST ${name}_eager APPEND PROPERTY
    ENVIRONMENT_MODIFICATION KILN_VARIANTS=set:eager KILN_EMULATOR_SEED=set:1)
endfunction()

# kiln_add_gtest(NAME SOURCES file... [LIBRARIES target...])
# A program that links `kiln` uses a back end, and is labelled so that scripts/pack takes it along.
function(kiln_add_gtest name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  # Optimising the assertions takes far longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
  if("kiln" IN_LIST arg_LIBRARIES)
    set_tests_properties(${name} PROPERTIES LABELS backend)
  endif()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS "*/CMakeLists.txt")
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS folders)
  add_subdirectory("${folder}")
endforeach()

if(NOT KILN_BUILD_PLUGIN)
  return()
endif()

add_library(kiln_opt MODULE support/OptPlugin.cpp)
target_link_libraries(kiln_opt PRIVATE kiln_passes LLVM)
add_dependencies(kiln_plugin kiln_opt) # so that lit never sees two versions of the passes

add_library(kiln_tidy_scope MODULE support/TidyScope.cpp)
target_link_libraries(kiln_tidy_scope PRIVATE kiln_llvm_headers "${KILN_CLANG_LIBRARY}" LLVM)

# The plugin loads only into the Clang it was built for, so take all tools from that installation.
find_program(KILN_CLANG NAMES clang++-22 clang++ HINTS /usr/lib/llvm-22/bin REQUIRED)
file(REAL_PATH "${KILN_CLANG}" llvm_tools)
cmake_path(GET llvm_tools PARENT_PATH llvm_tools)
find_program(KILN_LIT lit HINTS "${llvm_tools}" REQUIRED)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND "${KILN_LIT}" --verbose --show-unsupported "${CMAKE_CURRENT_BINARY_DIR}")
set_tests_properties(lit PROPERTIES RUN_SERIAL ON TIMEOUT 3600)
