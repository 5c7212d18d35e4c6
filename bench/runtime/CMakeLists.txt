# Times the installed runtime against the plain alternatives; see docs/runtime.md.
cmake_minimum_required(VERSION 3.25)
project(shardboost_runtime_bench LANGUAGES CXX)

find_package(shardboost REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# The rival gets this machine's own instructions, as a loop written by hand would.
add_library(openmp_loop STATIC openmp_loop.cpp)
target_compile_options(openmp_loop PRIVATE -march=native)
target_link_libraries(openmp_loop PRIVATE OpenMP::OpenMP_CXX)

add_executable(bench_cpu)
shardboost_kernel_sources(bench_cpu cpu.cpp)
target_link_libraries(bench_cpu PRIVATE shardboost::runtime openmp_loop)

if(shardboost_CUDA)
  add_executable(bench_gpu)
  shardboost_kernel_sources(bench_gpu gpu.cu)
  target_link_libraries(bench_gpu PRIVATE shardboost::runtime)
endif()

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(MPI_CXX_FOUND)
  add_executable(bench_all_reduce all_reduce.cpp)
  target_link_libraries(bench_all_reduce PRIVATE shardboost::runtime MPI::MPI_CXX)
  find_library(NCCL_LIBRARY nccl HINTS ${CUDAToolkit_LIBRARY_DIR})
  if(shardboost_CUDA AND NCCL_LIBRARY)
    target_compile_definitions(bench_all_reduce PRIVATE WITH_NCCL)
    target_link_libraries(bench_all_reduce PRIVATE ${NCCL_LIBRARY} CUDA::toolkit)
  endif()
endif()
