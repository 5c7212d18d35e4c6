# A library for each layer, static or header-only, which links the layer before it.
set(shardboost_libraries "")
function(shardboost_add_layer name)
  set(target shardboost_${name})
  shardboost_glob_sources(sources ${name} ${ARGN})
  shardboost_unite_untuned(sources ${name})
  set(layer_before "")
  if(shardboost_libraries)
    list(GET shardboost_libraries -1 layer_before)
  endif()
  if(sources)
    add_library(${target} STATIC ${sources})
    target_link_libraries(${target} PUBLIC ${layer_before} PRIVATE
      $<BUILD_INTERFACE:fmt::fmt-header-only> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
  else()
    add_library(${target} INTERFACE)
    target_link_libraries(${target} INTERFACE ${layer_before})
  endif()
  add_library(shardboost::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  set(shardboost_libraries ${shardboost_libraries} ${target} PARENT_SCOPE)
endfunction()

shardboost_add_layer(runtime)
shardboost_add_layer(data)
shardboost_add_layer(objective metric)
shardboost_add_layer(model)
shardboost_add_layer(tree)
shardboost_add_layer(training)
shardboost_add_layer(report)

target_compile_features(shardboost_runtime PUBLIC cxx_std_20)
target_include_directories(shardboost_runtime PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)
target_include_directories(shardboost_runtime PRIVATE ${PROJECT_SOURCE_DIR}/mpi)
# Where users' programs find the MPI module.
target_link_options(shardboost_runtime INTERFACE
  "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/lib/shardboost>")
target_link_libraries(shardboost_runtime PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
# Users' kernels too: were only the vectorised part of a loop fused, its rounding would depend on
# where the shards end.
target_compile_options(shardboost_runtime INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;-Xcompiler=-ffp-contract=off>")
if(SHARDBOOST_CUDA)
  # The static runtime loads the driver on demand, so the same binary starts on a machine with none.
  target_link_libraries(shardboost_runtime PRIVATE CUDA::cudart_static)
  target_compile_options(shardboost_runtime PUBLIC
    "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr>")
endif()

add_library(shardboost INTERFACE)
add_library(shardboost::shardboost ALIAS shardboost)
target_link_libraries(shardboost INTERFACE shardboost_report)

set(shardboost_libraries ${shardboost_libraries} shardboost PARENT_SCOPE)
