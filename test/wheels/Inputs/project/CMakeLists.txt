cmake_minimum_required(VERSION 3.25...4.0)
project(FromWheels LANGUAGES CXX)
find_package(Kiln REQUIRED)

add_executable(minimal ../../../../examples/minimal.cpp)
kiln_enable(minimal)

add_executable(answer answer.cpp twice.cpp)
kiln_enable(answer WHOLE_PROGRAM)
