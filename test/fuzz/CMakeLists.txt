# libFuzzer targets for the core's parsers, under ASan and UBSan. Each also runs briefly as a test.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_FLAGS MATCHES "sanitize=(thread|memory)")
  message(STATUS "The fuzzers are not built: they need Clang and AddressSanitizer")
  return()
endif()
find_package(nlohmann_json 3.11 REQUIRED)

# A second build of the core, with instrumentation.
get_target_property(core_dir kiln_core SOURCE_DIR)
get_target_property(core_sources kiln_core SOURCES)
list(TRANSFORM core_sources PREPEND "${core_dir}/")
add_library(kiln_core_fuzzed STATIC ${core_sources})
# Or else clang-tidy would check each of these files twice.
set_target_properties(kiln_core_fuzzed PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(kiln_core_fuzzed PUBLIC "${core_dir}/..")
target_link_libraries(kiln_core_fuzzed PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(kiln_core_fuzzed PUBLIC _GLIBCXX_ASSERTIONS)
target_precompile_headers(kiln_core_fuzzed PRIVATE "${core_dir}/precompiled.hpp")
# Optimising instrumented code takes far longer than the tests' runs.
target_compile_options(kiln_core_fuzzed PUBLIC
  -O0 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(kiln_core_fuzzed PUBLIC -fsanitize=fuzzer,address,undefined)

foreach(parser IN ITEMS dtype manifest type)
  add_executable(fuzz_${parser} fuzz_${parser}.cpp)
  target_link_libraries(fuzz_${parser} PRIVATE kiln_core_fuzzed)
  # libFuzzer adds what it finds to the first folder.
  set(found "${CMAKE_CURRENT_BINARY_DIR}/corpus/${parser}")
  file(MAKE_DIRECTORY "${found}")
  add_test(NAME fuzz_${parser} COMMAND fuzz_${parser} -seed=1 -runs=5000 -max_len=4096
    "${found}" "${CMAKE_CURRENT_SOURCE_DIR}/seeds/${parser}")
  set_tests_properties(fuzz_${parser} PROPERTIES TIMEOUT 300)
endforeach()
