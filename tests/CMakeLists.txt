shardboost_glob_sources(sources support runtime data objective metric model tree training report)

# TSan runs only the tests with these words in their names, so it builds only their files.
set(threaded_words Thread Shard Communicator Determinism)
if(SHARDBOOST_SANITIZE STREQUAL thread)
  list(JOIN threaded_words | any_word)
  foreach(source IN LISTS sources)
    file(READ ${source} text)
    if(source MATCHES "_test\\." AND NOT text MATCHES "TEST[A-Z_]*\\([^)]*(${any_word})")
      list(REMOVE_ITEM sources ${source})
    endif()
  endforeach()
endif()

add_executable(shardboost_tests ${sources})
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

set(gpu_tests "Gpu*:*/Gpu*")
list(JOIN threaded_words "*:*" threaded_tests)
set(run shardboost_tests --gtest_brief=1)
add_test(NAME cpu COMMAND ${run} --gtest_filter=-${gpu_tests})
add_test(NAME gpu COMMAND ${run} --gtest_filter=${gpu_tests})
if(SHARDBOOST_SANITIZE STREQUAL thread)
  add_test(NAME threaded COMMAND ${run} --gtest_filter=*${threaded_tests}*-${gpu_tests})
endif()

add_subdirectory(fuzz)
