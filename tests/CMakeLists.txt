# TSan runs only the tests with these words in their names, so it builds only their files.
set(threaded_words Thread Shard Communicator Determinism)
function(keep_threaded_tests variable)
  list(JOIN threaded_words | any_word)
  foreach(source IN LISTS ${variable})
    file(READ ${source} text)
    if(source MATCHES "_test\\." AND NOT text MATCHES "TEST[A-Z_]*\\([^)]*(${any_word})")
      list(REMOVE_ITEM ${variable} ${source})
    endif()
  endforeach()
  return(PROPAGATE ${variable})
endfunction()

add_executable(shardboost_tests)
foreach(folder support runtime data objective metric model tree training report)
  shardboost_glob_sources(sources ${folder})
  if(SHARDBOOST_SANITIZE STREQUAL thread)
    keep_threaded_tests(sources)
  endif()
  shardboost_unite(sources ${folder})
  target_sources(shardboost_tests PRIVATE ${sources})
endforeach()
target_include_directories(shardboost_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shardboost_tests PRIVATE
  shardboost::shardboost GTest::gmock_main fmt::fmt-header-only nlohmann_json::nlohmann_json)
# The work is done in the libraries; optimising the tests would take longer than running them.
target_compile_options(shardboost_tests PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-O0> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O0>)

# What the tests in cluster/ launch.
add_executable(shardboost_test_job cluster/job.cpp)
target_include_directories(shardboost_test_job PRIVATE . ${PROJECT_SOURCE_DIR}/mpi)
target_link_libraries(shardboost_test_job PRIVATE
  shardboost::runtime GTest::gtest fmt::fmt-header-only)
add_dependencies(shardboost_tests shardboost_test_job)

# Most tests keep one core busy, so CTest gets them in parts that it can run side by side.
function(add_test_parts name parts filter)
  foreach(part RANGE 1 ${parts})
    math(EXPR index "${part} - 1")
    add_test(NAME ${name}.${part} COMMAND shardboost_tests --gtest_brief=1 --gtest_filter=${filter})
    set_tests_properties(${name}.${part} PROPERTIES
      ENVIRONMENT "GTEST_TOTAL_SHARDS=${parts};GTEST_SHARD_INDEX=${index}")
  endforeach()
endfunction()

set(gpu_tests "Gpu*:*/Gpu*")
if(SHARDBOOST_SANITIZE STREQUAL thread)
  list(JOIN threaded_words "*:*" threaded_tests)
  # The first setting of the determinism tests is one thread.
  add_test_parts(cpu 7 "*${threaded_tests}*-${gpu_tests}:Cpu/Determinism.*/0")
else()
  add_test_parts(cpu 7 "-${gpu_tests}")
  add_test_parts(gpu 1 "${gpu_tests}")
endif()

add_subdirectory(fuzz)
