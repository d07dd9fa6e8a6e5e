# What `cmake --install` puts in place, and the Debian package of it. The tree can be moved.

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/swell)
set_target_properties(swell PROPERTIES EXPORT_NAME program)
install(TARGETS swell swell_static swell_shared EXPORT swell)
install(TARGETS swell_preload DESTINATION ${SWELL_PRELOAD_FOLDER})
install(FILES ${PROJECT_BINARY_DIR}/swell-llc ${PROJECT_BINARY_DIR}/swell-cc TYPE BIN)
install(FILES src/cli/clang.cfg DESTINATION ${SWELL_PRELOAD_FOLDER})
install(DIRECTORY ${PROJECT_BINARY_DIR}/installed-linkers/ DESTINATION ${SWELL_PRELOAD_FOLDER})
install(DIRECTORY include/swell TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

install(EXPORT swell NAMESPACE swell:: FILE swell-config.cmake DESTINATION ${package_folder})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(swell-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/swell-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/swell.pc.in swell.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/swell.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The swell authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_DESCRIPTION "swell compiles LLVM IR to the code objects that ROCm loads, and runs
them on the CPU. This package has the program, and the C library with its header.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# CPack's own list would offer the preloaded library to whatever needs AMD's.
file(WRITE ${PROJECT_BINARY_DIR}/shlibs "libswell 0 swell (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/shlibs)
include(CPack)
