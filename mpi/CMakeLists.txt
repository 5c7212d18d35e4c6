# Nothing links the module: the runtime loads it by name, when a launcher started the process.
set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's C++ bindings")
find_package(MPI 3 QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(STATUS "shardboost: no MPI; shardboost-build-mpi can add it later")
  return()
endif()

message(STATUS "shardboost: MPI of ${MPI_CXX_COMPILER}")
add_library(shardboost_mpi MODULE mpi_module.cpp)
target_link_libraries(shardboost_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(shardboost_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(shardboost_runtime shardboost_mpi)
