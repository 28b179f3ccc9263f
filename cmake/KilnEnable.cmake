# kiln_enable(target [WHOLE_PROGRAM] [ARCHITECTURES sm_80 sm_90 ...] [OPTIONS checked ...])
#
# Compiles the target's C++ sources with the plugin, and links it to libkiln. ARCHITECTURES defaults
# to the variable KILN_ARCHITECTURES; the variable KILN_CUDA_PATH names the toolkit. With
# WHOLE_PROGRAM, kernels may use the code of all files and static libraries that have it too.

include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/KilnSharedHolders.cmake")

function(kiln_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "WHOLE_PROGRAM" "" "ARCHITECTURES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kiln_enable: unknown argument '${arg_UNPARSED_ARGUMENTS}'; "
      "WHOLE_PROGRAM, ARCHITECTURES or OPTIONS may follow the target")
  endif()
  if(NOT TARGET ${target})
    message(FATAL_ERROR "kiln_enable: there is no target named '${target}'")
  endif()
  if(NOT TARGET Kiln::plugin)
    message(FATAL_ERROR "kiln_enable: this Kiln was built with KILN_BUILD_PLUGIN=OFF, so it cannot "
      "compile kernels. To launch kernels that were compiled elsewhere, link Kiln::kiln.")
  endif()
  kiln_compiler_is_supported(supported)
  if(NOT supported)
    get_target_property(major Kiln::plugin KILN_CLANG_VERSION)
    message(FATAL_ERROR "kiln_enable(${target}) needs Clang ${major}, but the C++ compiler is "
      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Configure a new build folder with "
      "-DCMAKE_CXX_COMPILER=clang++-${major}.")
  endif()

  if(NOT arg_ARCHITECTURES)
    set(arg_ARCHITECTURES ${KILN_ARCHITECTURES})
  endif()
  if(arg_ARCHITECTURES)
    list(JOIN arg_ARCHITECTURES "$<COMMA>" architectures)
    list(PREPEND arg_OPTIONS "arch=${architectures}")
  endif()
  if(KILN_CUDA_PATH)
    list(PREPEND arg_OPTIONS "cuda-path=${KILN_CUDA_PATH}")
  endif()
  if(arg_WHOLE_PROGRAM)
    list(APPEND arg_OPTIONS whole-program)
  endif()
  set(options ${arg_OPTIONS})
  list(TRANSFORM arg_OPTIONS PREPEND -fplugin-arg-kiln-)

  set(plugin "$<TARGET_FILE:Kiln::plugin>")
  set(dependency "${plugin}")
  if(TARGET kiln_plugin_built AND CMAKE_GENERATOR MATCHES "Ninja")
    # Ninja knows what it builds only by a relative path.
    set(dependency "$<PATH:RELATIVE_PATH,${plugin},${CMAKE_BINARY_DIR}>")
  endif()
  set(flags
    "-fplugin=${plugin}"
    "-fpass-plugin=${plugin}" # Under -save-temps, only this flag runs the passes.
    "-Xclang=-fdepfile-entry=${dependency}" # A new plugin rebuilds the objects.
    ${arg_OPTIONS})

  get_target_property(type ${target} TYPE)
  set(scope PRIVATE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(scope INTERFACE)
  else()
    # target_link_libraries would force its keyword signature on the project's own calls.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Kiln::kiln)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Kiln::kiln)
  set(languages CXX)
  if(whole-program IN_LIST options)
    _kiln_add_link_step(${target} ${type})
    if(CMAKE_C_COMPILER_ID STREQUAL "Clang" AND
       CMAKE_C_COMPILER_VERSION STREQUAL CMAKE_CXX_COMPILER_VERSION)
      set(languages C,CXX)
    endif()
  endif()
  foreach(flag IN LISTS flags)
    target_compile_options(${target} ${scope} "$<$<COMPILE_LANGUAGE:${languages}>:${flag}>")
  endforeach()
  _kiln_ask_cuda_for_cxx20(${target} ${scope})
  if(TARGET kiln_plugin_built)
    add_dependencies(${target} kiln_plugin_built)
  endif()

  # A launch by name refers to no symbol, so the linker would drop the library that has the kernel.
  if(type STREQUAL "SHARED_LIBRARY")
    _kiln_keep_option(--no-as-needed ${target} option)
    target_link_options(${target} INTERFACE "${option}")
  elseif(type STREQUAL "STATIC_LIBRARY")
    _kiln_watch_archive(${target})
    _kiln_holder_property(${target} is_held)
    _kiln_keep_option(--whole-archive ${target} option)
    target_link_options(${target} INTERFACE
      "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:${is_held}>>>:${option}>")
  endif()
endfunction()

# CMake passes a library's C++ standard on only to C++ files. A project's own choice stands.
function(_kiln_ask_cuda_for_cxx20 target scope)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12 AND NOT CMAKE_CUDA_FLAGS MATCHES "-std")
    set(is_open "$<NOT:$<BOOL:$<TARGET_PROPERTY:CUDA_STANDARD>>>")
    target_compile_options(${target} ${scope}
      "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,${is_open}>:-std=c++20>")
  endif()
endfunction()

# The link step runs wherever the target's objects end up.
function(_kiln_add_link_step target type)
  set(scope INTERFACE)
  if(type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
    set(scope PRIVATE)
  endif()
  target_link_options(${target} ${scope} "$<HOST_LINK:-B$<TARGET_FILE_DIR:Kiln::plugin>/kiln>")
endfunction()

# Sets `result` to whether the project's C++ compiler can load the plugin.
function(kiln_compiler_is_supported result)
  set(${result} FALSE PARENT_SCOPE)
  if(TARGET Kiln::plugin AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    get_target_property(major Kiln::plugin KILN_CLANG_VERSION)
    if(CMAKE_CXX_COMPILER_VERSION MATCHES "^${major}\\.")
      set(${result} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()
