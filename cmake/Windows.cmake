# What Windows gets besides wingbeat.dll. Sources are found as for Linux, less those named here.

# Sets VARIABLE to the C files of FOLDER, but for those whose names match LEFT_OUT.
function(sources_of variable folder left_out)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.c)
  list(FILTER sources EXCLUDE REGEX "/(${left_out})\\.c$")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# front_end(TARGET OBJECT|SHARED DEFINITION source...)
function(front_end target kind definition)
  add_library(${target} ${kind} ${ARGN})
  target_include_directories(${target} PRIVATE include/wingbeat)
  target_compile_definitions(${target} PRIVATE WINGBEAT_NO_CUDA_HEADERS ${definition})
  target_link_libraries(${target} PRIVATE wingbeat wb_stateless)
endfunction()

# ---- cuFFT. Its name changed with each toolkit up to CUDA 10, and 32 bits had ended before that.

set(aliases_of_10 30_8 30_9 30_14 31_4 32_16 40_10 41_28 42_9 50_35 55 60 65 70 75 80 90 91 92 100)
list(TRANSFORM aliases_of_10 PREPEND cufft${bits}_)
if(bits EQUAL 64)
  set(releases 10 11 12)
  set(import_of_12 cufft)
else()
  set(releases 10)
  set(import_of_10 cufft)
  list(APPEND aliases_of_10 cufft32 cufft)
endif()

sources_of(sources src/compat/cufft release)
front_end(wb_cufft OBJECT "" ${sources})
foreach(release ${releases})
  front_end(cufft${release} SHARED RELEASE=${release} src/compat/cufft/release.c
    $<TARGET_OBJECTS:wb_cufft>)
  windows_dll(cufft${release} cufft${bits}_${release} FOLDER wingbeat
    EXPORTS cufft* __cufft* wingbeat_cufft_*
    IMPORT ${import_of_${release}} ALIASES ${aliases_of_${release}})
endforeach()

# ---- FFTW, whose DLLs hold the calls on threads too, and cuFFTW

sources_of(common src/compat/fftw "companion|cufftw|fftw3|fortran")
foreach(source ${common})
  file(STRINGS ${source} has_precision REGEX "#include \"precision.h\"")
  if(has_precision)
    list(APPEND for_each_precision ${source})
  endif()
endforeach()
list(REMOVE_ITEM common ${for_each_precision})
front_end(wb_fftw OBJECT "" ${common})

# Intel's Fortran spells a subroutine in capitals. With 32 bits FFTW makes those stdcall, for
# compilers that are long gone, so only 64 have them.
function(export_in_capitals target letter)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/compat/fftw/fortran.c)
  file(READ src/compat/fftw/fortran.c source)
  string(REGEX MATCHALL "\nSUBROUTINE\\([a-z0-9_]+" subroutines "${source}")
  list(TRANSFORM subroutines REPLACE ".*\\(" ${letter}fftw_)
  set(lines "EXPORTS\n")
  foreach(subroutine ${subroutines})
    string(TOUPPER ${subroutine} capitals)
    string(APPEND lines "${capitals} = ${subroutine}_\n")
  endforeach()
  file(CONFIGURE OUTPUT ${target}_capitals.def CONTENT "${lines}")
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${target}_capitals.def)
endfunction()

foreach(name fftw3 fftw3f)
  set(precision WB_FFTW_BITS=$<IF:$<STREQUAL:${name},fftw3>,64,32>)
  front_end(wb_${name} OBJECT ${precision} ${for_each_precision})
  front_end(${name} SHARED ${precision} src/compat/fftw/fftw3.c src/compat/fftw/fortran.c
    $<TARGET_OBJECTS:wb_fftw> $<TARGET_OBJECTS:wb_${name}>)
  windows_dll(${name} lib${name}-3 FOLDER wingbeat EXPORTS fftw* dfftw_* sfftw_* IMPORT lib${name}-3)
endforeach()
if(bits EQUAL 64)
  export_in_capitals(fftw3 d)
  export_in_capitals(fftw3f s)
endif()

set(headers ${PROJECT_SOURCE_DIR}/include/wingbeat)
include(src/compat/fftw/prefix/Fortran.cmake)
write_fortran_includes(${PROJECT_BINARY_DIR}/fortran)

if(bits EQUAL 64) # with 32, NVIDIA's is stdcall and FFTW is not, so they could share no code
  file(READ src/compat/fftw/cufftw.map.in map)
  string(REGEX MATCHALL "fftw[f*]?_[a-z0-9_*]+" exports "${map}")
  set(import_of_12 cufftw)
  foreach(release ${releases})
    front_end(cufftw${release} SHARED "" src/compat/fftw/cufftw.c
      $<TARGET_OBJECTS:wb_fftw> $<TARGET_OBJECTS:wb_fftw3> $<TARGET_OBJECTS:wb_fftw3f>)
    windows_dll(cufftw${release} cufftw64_${release} FOLDER wingbeat EXPORTS ${exports}
      IMPORT ${import_of_${release}})
  endforeach()
endif()

# ---- The command

add_library(wingbeat_case_words STATIC cli/case_words.c src/problem/r2r.c)
target_include_directories(wingbeat_case_words PUBLIC cli cli/windows)
target_link_libraries(wingbeat_case_words PUBLIC wb_stateless)

enable_language(RC)
sources_of(sources cli "case_words|planning|run[^/]*|survey|worker")
add_executable(wingbeat_command ${sources}
  cli/windows/console.c cli/windows/worker.c cli/windows/wingbeat.rc)
target_link_libraries(wingbeat_command PRIVATE wingbeat_case_words wingbeat)
set_target_properties(wingbeat_command PROPERTIES OUTPUT_NAME wingbeat)

# ---- Python's extension, of which tools/package makes a wheel

if(WINGBEAT_WINDOWS_PYTHON)
  file(GLOB sources CONFIGURE_DEPENDS python/*.c)
  add_library(wingbeat_python MODULE ${sources})
  target_include_directories(wingbeat_python SYSTEM PRIVATE ${WINGBEAT_WINDOWS_PYTHON}/include)
  target_compile_definitions(wingbeat_python PRIVATE MS_WIN64)
  target_link_libraries(wingbeat_python
    PRIVATE wingbeat wb_stateless ${WINGBEAT_WINDOWS_PYTHON}/libs/python3.lib)
  set_target_properties(wingbeat_python PROPERTIES
    OUTPUT_NAME _native PREFIX "" SUFFIX .pyd LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python)
endif()

if(WINGBEAT_TESTS)
  add_subdirectory(tests/windows)
endif()
