# Install components: `library` and `command` here, `python` in python/CMakeLists.txt.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/shardboost)
configure_package_config_file(cmake/shardboostConfig.cmake.in shardboostConfig.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(shardboostConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS ${shardboost_libraries} EXPORT shardboostTargets
  ARCHIVE COMPONENT library
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE COMPONENT library)
install(EXPORT shardboostTargets NAMESPACE shardboost:: DESTINATION ${package_dir} COMPONENT library)
install(
  FILES
    ${PROJECT_BINARY_DIR}/shardboostConfig.cmake
    ${PROJECT_BINARY_DIR}/shardboostConfigVersion.cmake
    cmake/CudaStandard.cmake
    cmake/KernelSources.cmake
  DESTINATION ${package_dir} COMPONENT library)

# A wheel's scripts and data unpack to PREFIX/bin and PREFIX, so one relative path leads from the
# command to its own libraries in any kind of installation.
set(command_dir bin)
set(private_dir lib/shardboost)
if(SHARDBOOST_CLI)
  set_target_properties(shardboost_cli PROPERTIES INSTALL_RPATH $ORIGIN/../${private_dir})
endif()
if(SKBUILD)
  set(command_dir ${SKBUILD_SCRIPTS_DIR})
  set(private_dir ${SKBUILD_DATA_DIR}/${private_dir})
endif()

if(SHARDBOOST_CLI)
  install(TARGETS shardboost_cli DESTINATION ${command_dir} COMPONENT command)
  install(FILES ${bundled_arrow_files} DESTINATION ${private_dir} COMPONENT command)
endif()

foreach(component library command)
  install(PROGRAMS mpi/shardboost-build-mpi DESTINATION ${command_dir} COMPONENT ${component})
  install(FILES mpi/mpi_module.cpp mpi/mpi_module.hpp DESTINATION ${private_dir} COMPONENT ${component})
  if(TARGET shardboost_mpi)
    install(TARGETS shardboost_mpi LIBRARY DESTINATION ${private_dir} COMPONENT ${component})
  endif()
endforeach()
