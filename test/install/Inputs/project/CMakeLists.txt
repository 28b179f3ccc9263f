cmake_minimum_required(VERSION 3.25)
project(App LANGUAGES CXX)
find_package(Kiln 0.1 REQUIRED)

add_library(in_archive STATIC add.cpp)
kiln_enable(in_archive ARCHITECTURES sm_75 sm_90)

add_library(in_library SHARED multiply.cpp)
kiln_enable(in_library)

# Compiled without the plugin.
add_executable(app main.cpp)
target_link_options(app PRIVATE LINKER:--as-needed)
target_link_libraries(app PRIVATE in_archive in_library)
