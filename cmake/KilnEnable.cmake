# kiln_enable(target [ARCHITECTURES sm_80 sm_90 ...] [OPTIONS checked ...])
#
# Compiles the target's C++ sources with the plugin, and links it to libkiln. ARCHITECTURES defaults
# to the variable KILN_ARCHITECTURES; the variable KILN_CUDA_PATH names the toolkit.

include_guard(GLOBAL)

function(kiln_enable target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "ARCHITECTURES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "kiln_enable: unknown argument '${arg_UNPARSED_ARGUMENTS}'; "
      "ARCHITECTURES or OPTIONS may follow the target")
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
  foreach(flag IN LISTS flags)
    target_compile_options(${target} ${scope} "$<$<COMPILE_LANGUAGE:CXX>:${flag}>")
  endforeach()
  if(TARGET kiln_plugin_built)
    add_dependencies(${target} kiln_plugin_built)
  endif()

  # A launch by name refers to no symbol, so the linker would drop the library that has the kernel.
  set(keep_STATIC_LIBRARY --whole-archive)
  set(keep_SHARED_LIBRARY --no-as-needed)
  if(DEFINED keep_${type})
    set(file "$<TARGET_FILE:$<TARGET_NAME:${target}>>")
    target_link_options(${target} INTERFACE
      "SHELL:-Wl,--push-state,${keep_${type}} \"${file}\" -Wl,--pop-state")
  endif()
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
