set_property(GLOBAL PROPERTY shardboost_MODULE_DIR ${CMAKE_CURRENT_LIST_DIR})

# shardboost_kernel_sources(TARGET FILE...)
#
# Adds C++ files that launch kernels to a target, which must link shardboost::runtime. They are
# compiled for the CPU and, if shardboost has its CUDA back end, for GPUs.
#
# A macro, because a language cannot be enabled from inside a function.
macro(shardboost_kernel_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  get_property(_shardboost_gpus GLOBAL PROPERTY shardboost_CUDA_ARCHITECTURES)
  if(_shardboost_gpus)
    if(NOT CMAKE_CUDA_COMPILER_LOADED)
      set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "")
      if(NOT DEFINED ENV{CUDAARCHS})
        set(CMAKE_CUDA_ARCHITECTURES "${_shardboost_gpus}" CACHE STRING "GPUs to compile for")
      endif()
      enable_language(CUDA)
    endif()
    get_property(_shardboost_modules GLOBAL PROPERTY shardboost_MODULE_DIR)
    include(${_shardboost_modules}/CudaStandard.cmake)
    set_property(TARGET ${target} PROPERTY CUDA_STANDARD 20)
    # A target that is older than the language has not been given the default.
    get_property(_shardboost_gpus TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
    if(NOT _shardboost_gpus)
      set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
    endif()
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endmacro()
