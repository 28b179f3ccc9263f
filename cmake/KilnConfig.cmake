# find_package(Kiln): the targets Kiln::kiln and Kiln::plugin, and the function kiln_enable.

include("${CMAKE_CURRENT_LIST_DIR}/KilnTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/KilnEnable.cmake")
