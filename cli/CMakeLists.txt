shardboost_glob_sources(sources .)
shardboost_unite_untuned(sources cli)
add_executable(shardboost_cli ${sources})
set_target_properties(shardboost_cli PROPERTIES OUTPUT_NAME shardboost)
target_include_directories(shardboost_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(shardboost_cli PRIVATE SHARDBOOST_VERSION="${PROJECT_VERSION}")
target_link_libraries(shardboost_cli PRIVATE
  shardboost::shardboost shardboost::arrow
  CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
