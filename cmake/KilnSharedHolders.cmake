# kiln_enable makes programs take the whole of a static library. If one of a program's shared
# libraries has already done so, a second copy would construct the library's globals twice. So once
# all targets are known, such a program is told to keep that shared library instead.

include_guard(GLOBAL)

# Sets `result` to the property which says that a target gets `archive` from a shared library.
function(_kiln_holder_property archive result)
  string(MAKE_C_IDENTIFIER "KILN_GETS_${archive}" name)
  set(${result} ${name} PARENT_SCOPE)
endfunction()

function(_kiln_watch_archive archive)
  get_property(known GLOBAL PROPERTY KILN_ARCHIVES)
  if(NOT known)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _kiln_find_holders "${CMAKE_SOURCE_DIR}")
  endif()
  set_property(GLOBAL APPEND PROPERTY KILN_ARCHIVES ${archive})
endfunction()

# Sets `result` to the targets that `target` links. It does not follow conditional ones.
function(_kiln_linked_targets target result)
  get_property(waiting TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(found "")
  while(NOT "${waiting}" STREQUAL "")
    list(POP_FRONT waiting item)
    string(REGEX REPLACE "^(\\$<(LINK_ONLY|BUILD_INTERFACE):)+([^<>]+)>+$" "\\3" item "${item}")
    if(NOT TARGET "${item}")
      continue()
    endif()
    get_property(item TARGET ${item} PROPERTY NAME) # of an alias
    if(TARGET ${item} AND NOT item IN_LIST found)
      list(APPEND found ${item})
      get_property(more TARGET ${item} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND waiting ${more})
    endif()
  endwhile()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

function(_kiln_find_holders_for program)
  get_property(archives GLOBAL PROPERTY KILN_ARCHIVES)
  _kiln_linked_targets(${program} linked)
  foreach(library IN LISTS linked)
    get_property(type TARGET ${library} PROPERTY TYPE)
    if(NOT type STREQUAL "SHARED_LIBRARY")
      continue()
    endif()
    _kiln_linked_targets(${library} held)
    foreach(archive IN LISTS archives)
      if(archive IN_LIST held AND archive IN_LIST linked)
        _kiln_holder_property(${archive} property)
        set_property(TARGET ${program} PROPERTY ${property} ON)
        _kiln_keep_option(--no-as-needed ${library} option)
        set_property(TARGET ${program} APPEND PROPERTY LINK_OPTIONS "${option}")
      endif()
    endforeach()
  endforeach()
endfunction()

function(_kiln_find_holders directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    if(type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
      _kiln_find_holders_for(${target})
    endif()
  endforeach()
  get_property(children DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _kiln_find_holders("${child}")
  endforeach()
endfunction()

# Sets `result` to the link option that puts `library` on the command line under `mode`.
function(_kiln_keep_option mode library result)
  set(file "$<TARGET_FILE:$<TARGET_NAME:${library}>>")
  set(${result}
    "$<HOST_LINK:SHELL:-Wl$<COMMA>--push-state$<COMMA>${mode} \"${file}\" -Wl$<COMMA>--pop-state>"
    PARENT_SCOPE)
endfunction()
