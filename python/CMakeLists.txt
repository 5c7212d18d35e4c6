find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

shardboost_glob_sources(sources native)
shardboost_unite_untuned(sources python)
# NOMINSIZE: the linker may pick this target's copy of an inline function for the engine too.
nanobind_add_module(shardboost_python NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
set_target_properties(shardboost_python PROPERTIES OUTPUT_NAME _native)
# From PREFIX/lib/pythonX.Y/site-packages/shardboost to the MPI module.
set_target_properties(shardboost_python PROPERTIES INSTALL_RPATH $ORIGIN/../../../../lib/shardboost)
target_compile_definitions(shardboost_python PRIVATE SHARDBOOST_VERSION="${PROJECT_VERSION}")
target_link_libraries(shardboost_python PRIVATE shardboost::shardboost fmt::fmt-header-only)
# Keeps our CUDA runtime apart from that of any other module in the process.
target_link_options(shardboost_python PRIVATE LINKER:--exclude-libs,ALL)

install(TARGETS shardboost_python DESTINATION shardboost COMPONENT python)
if(NOT SKBUILD)
  install(DIRECTORY shardboost DESTINATION . COMPONENT python PATTERN __pycache__ EXCLUDE)
endif()
