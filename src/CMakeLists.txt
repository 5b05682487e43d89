# Each folder is a layer, and uses only those listed before it.
set(layers base ir plan kernel cpu gpu api spread)

# Makes the object library wb_NAME from the C files of the calling folder and any given ones.
function(wingbeat_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(wb_${name} OBJECT ${sources} ${ARGN})
  target_include_directories(wb_${name}
    PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(wb_${name} PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})
endfunction()

foreach(layer IN LISTS layers)
  add_subdirectory(${layer})
  list(APPEND objects wb_${layer})
endforeach()

add_library(wingbeat SHARED)
target_link_libraries(wingbeat PRIVATE ${objects})
target_include_directories(wingbeat PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(wingbeat PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# The same code with nothing hidden, for tests and tools that look beneath the public API.
add_library(wingbeat_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(wingbeat_internals PUBLIC ${objects})

add_subdirectory(compat/cufft)
add_subdirectory(compat/cufftmp)
add_subdirectory(compat/fftw)
