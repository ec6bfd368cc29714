include(GNUInstallDirs)

install(TARGETS kernelgate RUNTIME_DEPENDENCY_SET needed)
install(FILES ${PROJECT_BINARY_DIR}/kernelgate.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/kernelgate.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME kernelgate)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs configs TYPE DOC)
install(DIRECTORY examples TYPE DOC PATTERN demo EXCLUDE)

# The archive brings the libraries that a distribution may lack, or have with another ABI.
set(bundled lib/kernelgate)
# CMake would pad the build's own path with empty entries, which stand for the current folder.
set_target_properties(kernelgate PROPERTIES INSTALL_RPATH "$ORIGIN/../${bundled}"
  INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
target_link_options(kernelgate PRIVATE LINKER:--disable-new-dtags) # Also for what they need.
install(RUNTIME_DEPENDENCY_SET needed
  PRE_INCLUDE_REGEXES "^lib(absl|fmt|msgpack|re2|utf8proc|xxhash|yaml-cpp)" PRE_EXCLUDE_REGEXES "."
  LIBRARY DESTINATION ${bundled} COMPONENT libraries EXCLUDE_FROM_ALL)
foreach(library fmt msgpack re2 utf8proc xxhash yaml-cpp)
  file(REAL_PATH /usr/share/doc/lib${library}-dev/copyright notice)
  install(FILES ${notice} DESTINATION ${bundled} RENAME ${library}.copyright
    COMPONENT libraries EXCLUDE_FROM_ALL OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The kernelgate maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Performance-regression gate for GPU workloads")
set(CPACK_PACKAGE_DESCRIPTION "Runs workloads under a profiler, compares them with baselines or a
base build, and reports which kernels got slower.")
set(CPACK_PACKAGE_FILE_NAME kernelgate-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/package.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
