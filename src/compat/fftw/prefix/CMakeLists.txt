# lib/wingbeat/fftw, which looks like an installation of FFTW to a project that is pointed at it.
# It is made here, of links and files with relative paths, and installed as it is.

set(prefix ${folder}/fftw)
set(headers ${PROJECT_SOURCE_DIR}/include/wingbeat)
set(fftw_version 3.3.11)
set(companions _threads _omp)
foreach(header fftw3.h fftw3-mpi.h wingbeat_fftw.h)
  configure_file(${headers}/${header} ${prefix}/include/${header} COPYONLY)
endforeach()
if(MPI_C_FOUND)
  list(APPEND companions _mpi)
endif()

include(Fortran.cmake)
write_fortran_includes(${prefix}/include)

# A library that is found through a link looks for its own needs beside that link.
file(MAKE_DIRECTORY ${prefix}/lib)
file(CREATE_LINK ../../../libwingbeat.so.0 ${prefix}/lib/libwingbeat.so.0 SYMBOLIC)

include(CMakePackageConfigHelpers)
foreach(package FFTW3 FFTW3f)
  string(TOLOWER ${package} name)
  foreach(companion "" ${companions})
    set_property(TARGET wingbeat_${name}${companion} APPEND PROPERTY BUILD_RPATH $ORIGIN)
    foreach(suffix .so .so.3)
      file(CREATE_LINK ../../lib${name}${companion}.so.3
        ${prefix}/lib/lib${name}${companion}${suffix} SYMBOLIC)
    endforeach()
  endforeach()
  configure_file(fftw3.pc.in ${prefix}/lib/pkgconfig/${name}.pc @ONLY)
  configure_file(Config.cmake.in ${prefix}/lib/cmake/${name}/${package}Config.cmake @ONLY)
  write_basic_package_version_file(${prefix}/lib/cmake/${name}/${package}ConfigVersion.cmake
    VERSION ${fftw_version} COMPATIBILITY SameMajorVersion)
endforeach()
