cmake_minimum_required(VERSION 3.25)
project(shardboost VERSION 0.1.0 LANGUAGES CXX)

find_package(CUDAToolkit 12 QUIET)

option(SHARDBOOST_CUDA "Build the CUDA back end" ${CUDAToolkit_FOUND})
option(SHARDBOOST_CLI "Build the shardboost command" ${PROJECT_IS_TOP_LEVEL})
option(SHARDBOOST_PYTHON "Build the Python package" OFF)
option(SHARDBOOST_TESTS "Build the C++ tests" OFF)
option(SHARDBOOST_UNITY "Compile many files as one: quicker from scratch, slower after an edit" OFF)
option(SHARDBOOST_WERROR "Treat warnings as errors" OFF)
set(SHARDBOOST_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Sources.cmake)
include(cmake/Unity.cmake)
include(cmake/KernelSources.cmake)

# Where programs in the build folder find the MPI module.
list(APPEND CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/mpi)

add_subdirectory(src)
add_subdirectory(mpi)
if(SHARDBOOST_CLI)
  add_subdirectory(cli)
endif()
if(SHARDBOOST_PYTHON)
  add_subdirectory(python)
endif()
if(SHARDBOOST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/Install.cmake)
