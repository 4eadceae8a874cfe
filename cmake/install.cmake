include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/layoutbench)

install(DIRECTORY layouts DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS layoutbench_layouts EXPORT layouts)
install(EXPORT layouts NAMESPACE layoutbench:: DESTINATION ${package_dir})

if(LAYOUTBENCH_BENCHMARK)
  install(TARGETS layoutbench)
  install(DIRECTORY examples/kernels DESTINATION ${CMAKE_INSTALL_DATADIR}/layoutbench)
  install(TARGETS layoutbench_harness EXPORT harness)
  install(EXPORT harness NAMESPACE layoutbench:: DESTINATION ${package_dir})
  # Under a folder of our own, since "benchmarks" is too common a name for a shared prefix.
  install(DIRECTORY benchmarks ${PROJECT_BINARY_DIR}/generated/benchmarks
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/layoutbench
          FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh")
endif()

configure_package_config_file(cmake/layoutbenchConfig.cmake.in layoutbenchConfig.cmake
                              INSTALL_DESTINATION ${package_dir})
# A project that asks for an earlier release gets this one: what a release shows keeps working.
write_basic_package_version_file(layoutbenchConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/cuda_20.cmake ${PROJECT_BINARY_DIR}/layoutbenchConfig.cmake
              ${PROJECT_BINARY_DIR}/layoutbenchConfigVersion.cmake DESTINATION ${package_dir})

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
