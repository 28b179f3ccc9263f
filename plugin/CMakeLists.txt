add_library(kiln_plugin MODULE
  Attributes.cpp
  Consumer.cpp
  DescribeClass.cpp
  DescribeKernel.cpp
  DescribeType.cpp
  DiagnosticBridge.cpp
  Diagnostics.cpp
  Interface.cpp
  KernelTemplates.cpp
  PassPlugin.cpp
  Plugin.cpp
  SharedVariables.cpp
  VersionCheck.cpp
)
target_link_libraries(kiln_plugin PRIVATE kiln_passes "${KILN_CLANG_LIBRARY}" LLVM ${CMAKE_DL_LIBS})
target_link_options(kiln_plugin PRIVATE LINKER:--no-undefined LINKER:--exclude-libs,ALL)
target_precompile_headers(kiln_plugin PRIVATE Precompiled.h)
