# Builds minimal.cpp, which the test copies from examples/.
cmake_minimum_required(VERSION 3.25)
project(Example LANGUAGES CXX)

if(KILN_URL)
  include(FetchContent)
  FetchContent_Declare(Kiln GIT_REPOSITORY "${KILN_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Kiln)
else()
  find_package(Kiln REQUIRED)
endif()

add_executable(minimal minimal.cpp)
kiln_enable(minimal)
