set(WINGBEAT_CPU_KERNELS "avx512;avx2;neon" CACHE STRING
  "The instruction sets to build kernels for, where they apply, besides the portable one")

# The generator runs at build time. What it prints is the same on every machine, so a cross build
# compiles it with this machine's own compiler.
if(CMAKE_CROSSCOMPILING)
  set(src ${PROJECT_SOURCE_DIR}/src)
  set(generator ${CMAKE_CURRENT_BINARY_DIR}/wb_generate)
  file(GLOB sources CONFIGURE_DEPENDS kernels/*.c ../ir/*.c ../base/*.c ../os/*.c)
  list(FILTER sources EXCLUDE REGEX "/windows[^/]*$")
  add_custom_command(OUTPUT ${generator} DEPENDS ${sources} COMMAND cc -std=c11 -D_GNU_SOURCE
    -I${src} -I${PROJECT_SOURCE_DIR}/include ${sources} -o ${generator} -pthread -lm -ldl)
else()
  set(generator wb_generate)
  add_executable(wb_generate kernels/generate.c kernels/generate_real.c)
  target_link_libraries(wb_generate PRIVATE wb_ir wb_base wb_os)
  set_target_properties(wb_generate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

# An unchanged result keeps its date, so that the kernels are not compiled again.
add_custom_target(wb_butterflies
  DEPENDS ${generator}
  COMMAND ${generator} butterflies.new
  COMMAND ${CMAKE_COMMAND} -E copy_if_different butterflies.new butterflies.inc
  BYPRODUCTS butterflies.inc
  COMMENT "Printing the butterflies")

wingbeat_layer(cpu .)
add_dependencies(wb_cpu wb_butterflies)
target_include_directories(wb_cpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The pool's threads outlive every plan, so their code must outlive dlclose.
target_link_options(wb_cpu INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
# Binding a symbol at its first call would save every vector register on a stack that may be small.
target_link_options(wb_cpu INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:-z,now>)

# add_kernels(NAME VECTOR_BYTES REAL_BYTES flag...) compiles kernels/set.h for those precisions.
function(add_kernels name vector_bytes precisions)
  string(REPLACE _half "" set ${name})
  if(NOT set IN_LIST WINGBEAT_CPU_KERNELS AND NOT name STREQUAL portable)
    return()
  endif()
  string(TOUPPER WB_HAS_${set} macro)
  set_property(SOURCE sets.c APPEND PROPERTY COMPILE_DEFINITIONS ${macro})
  foreach(real_bytes IN LISTS precisions)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}_${real_bytes}.c)
    configure_file(kernels/set.c.in ${source} @ONLY)
    target_sources(wb_cpu PRIVATE ${source})
    # GCC would give each address in a butterfly an induction variable of its own.
    set_property(SOURCE ${source} PROPERTY COMPILE_OPTIONS
      ${ARGN} -fno-math-errno $<$<C_COMPILER_ID:GNU>:-fno-ivopts>)
    if(WINGBEAT_SANITIZE STREQUAL fuzzer) # these two take Clang minutes on straight-line code
      set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS
        -fno-sanitize=fuzzer-no-link,undefined)
    endif()
  endforeach()
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64|i686)$")
  add_kernels(avx512 64 "4;8" -mavx512f -mavx512dq -mfma -mprfchw)
  add_kernels(avx2 32 "4;8" -mavx2 -mfma -mprfchw)
  add_kernels(avx2_half 16 4 -mavx2 -mfma -mprfchw)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  add_kernels(neon 16 "4;8")
endif()
add_kernels(portable 16 "4;8")
