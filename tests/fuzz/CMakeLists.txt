add_library(shardboost_fuzz_targets OBJECT
  targets.cpp ${PROJECT_SOURCE_DIR}/cli/input/libsvm_text.cpp)
target_include_directories(shardboost_fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/cli)
target_link_libraries(shardboost_fuzz_targets PUBLIC shardboost::training fmt::fmt-header-only)

if(SHARDBOOST_SANITIZE MATCHES fuzzer-no-link)
  add_executable(shardboost_fuzz fuzzer.cpp)
  target_link_libraries(shardboost_fuzz PRIVATE shardboost_fuzz_targets)
  target_link_options(shardboost_fuzz PRIVATE -fsanitize=fuzzer)
elseif(NOT SHARDBOOST_SANITIZE STREQUAL thread)
  target_sources(shardboost_fuzz_targets PRIVATE seeds_test.cpp)
  target_compile_options(shardboost_fuzz_targets PRIVATE -O0)
  target_compile_definitions(shardboost_fuzz_targets PRIVATE
    SHARDBOOST_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
  target_link_libraries(shardboost_fuzz_targets PRIVATE GTest::gtest)
  target_link_libraries(shardboost_tests PRIVATE shardboost_fuzz_targets)
endif()
