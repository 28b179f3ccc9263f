find_package(nlohmann_json 3.11 REQUIRED)

add_library(kiln_core STATIC
  conversion.cpp
  data_model.cpp
  dtype_reader.cpp
  dtype_writer.cpp
  manifest.cpp
  manifest_check.cpp
  manifest_frame.cpp
  models.cpp
  object_layout.cpp
  overload.cpp
  overload_set.cpp
  packing.cpp
  plan_builder.cpp
  scalar.cpp
  type.cpp
  type_node.cpp
  type_text.cpp
  ufunc.cpp
  ufunc_layout.cpp
  variant_choice.cpp
)
# Included as "core/NAME.hpp".
target_include_directories(kiln_core PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(kiln_core PRIVATE nlohmann_json::nlohmann_json)
target_precompile_headers(kiln_core PRIVATE precompiled.hpp)
