# Each folder is a layer. tools/check-includes says which may use which.

if(WIN32)
  set(other_system posix)
else()
  set(other_system windows)
endif()

# Makes the object library wb_NAME from the C files of these folders.
function(wingbeat_layer name)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/${other_system}[^/]*$")
  add_library(wb_${name} OBJECT ${sources})
  target_include_directories(wb_${name}
    PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(wb_${name} PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})
  set_property(GLOBAL APPEND PROPERTY wingbeat_layers wb_${name})
endfunction()

wingbeat_layer(os os)
wingbeat_layer(base base)
wingbeat_layer(problem problem)
wingbeat_layer(backend backend)
wingbeat_layer(ir ir)
add_subdirectory(cpu)
wingbeat_layer(gpu gpu/plan gpu/kernel gpu/algorithms gpu/print gpu/interpreter gpu/run gpu/cuda
  gpu/hip)
wingbeat_layer(api api)
wingbeat_layer(convolve convolve)
wingbeat_layer(distributed distributed)
get_property(objects GLOBAL PROPERTY wingbeat_layers)

add_library(wingbeat SHARED)
target_link_libraries(wingbeat PRIVATE ${objects})
target_include_directories(wingbeat PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(wingbeat PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# The same code with nothing hidden, for tests and tools that look beneath the public API.
add_library(wingbeat_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(wingbeat_internals PUBLIC ${objects})

# What a front end may use besides the public API: os/, and the parts of base/ that keep no state.
set(stateless "$<FILTER:$<TARGET_OBJECTS:wb_base>,EXCLUDE,/(status|log|environment)\\.c\\.>")
add_library(wb_stateless STATIC $<TARGET_OBJECTS:wb_os> ${stateless})
target_include_directories(wb_stateless PUBLIC ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(wb_stateless PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})

if(WIN32) # cmake/Windows.cmake has the rest
  windows_dll(wingbeat wingbeat EXPORTS wingbeat_* IMPORT wingbeat)
  return()
endif()

add_subdirectory(compat/cufft)
add_subdirectory(compat/cufftmp)
add_subdirectory(compat/hipfft)
add_subdirectory(compat/fftw)
