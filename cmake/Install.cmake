# What `cmake --install`, the .deb and the wheel hold. The drop-in libraries and their headers go in
# folders named wingbeat, where neither the compiler nor the dynamic linker looks unless asked.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(libdir ${CMAKE_INSTALL_LIBDIR})
set(generated ${PROJECT_BINARY_DIR}/install)

# One search path serves the build folder and any prefix, so both can be moved.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(wingbeat_command PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN/../lib;$ORIGIN/${bin_to_lib}")
install(TARGETS wingbeat_command DESTINATION ${CMAKE_INSTALL_BINDIR})
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/wingbeat DESTINATION ${libdir} USE_SOURCE_PERMISSIONS)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

if(SKBUILD)
  # A wheel holds no links, so each further name of the library would be another copy.
  set_target_properties(wingbeat PROPERTIES VERSION 0)
  install(TARGETS wingbeat LIBRARY DESTINATION ${libdir} NAMELINK_SKIP)
  return()
endif()

install(TARGETS wingbeat EXPORT wingbeat
  DESTINATION ${libdir} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES docs/wingbeat.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

# The pkg-config file PACKAGE, for the library NAME in FOLDER of the library and header folders.
file(RELATIVE_PATH pc_to_include
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(install_pkg_config package name folder description)
  configure_file(cmake/wingbeat.pc.in ${generated}/${package}.pc @ONLY)
  install(FILES ${generated}/${package}.pc DESTINATION ${libdir}/pkgconfig)
endfunction()
install_pkg_config(wingbeat wingbeat "" "Fast Fourier transforms on NVIDIA GPUs and on the CPU")

# Offers the drop-in library TARGET as wingbeat::NAME, and to pkg-config as wingbeat-NAME.
function(install_drop_in target name)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
  install(TARGETS ${target} EXPORT wingbeat
    DESTINATION ${libdir}/wingbeat INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/wingbeat)
  get_property(definitions TARGET ${target} PROPERTY INTERFACE_COMPILE_DEFINITIONS)
  list(TRANSFORM definitions PREPEND " -D")
  list(JOIN definitions "" definitions)
  install_pkg_config(wingbeat-${name} ${name} /wingbeat "Wingbeat in place of lib${name}")
  add_library(wingbeat::${name} ALIAS ${target})
endfunction()
add_library(wingbeat::wingbeat ALIAS wingbeat)
install_drop_in(cufft12 cufft)
install_drop_in(cufftw12 cufftw)
install_drop_in(hipfft hipfft)
install_drop_in(wingbeat_fftw3 fftw3)
install_drop_in(wingbeat_fftw3f fftw3f)
file(GLOB fortran_headers ${PROJECT_BINARY_DIR}/lib/wingbeat/fftw/include/*.f*)
install(FILES ${fortran_headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/wingbeat)

install(EXPORT wingbeat NAMESPACE wingbeat:: DESTINATION ${libdir}/cmake/wingbeat
  FILE wingbeatConfig.cmake)
write_basic_package_version_file(${generated}/wingbeatConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/wingbeatConfigVersion.cmake DESTINATION ${libdir}/cmake/wingbeat)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The Wingbeat project")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Fast Fourier transforms on NVIDIA GPUs and on the CPU")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A library with a native API and the interfaces of cuFFT and FFTW, and its command.")
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  include(CPack)
endif()
