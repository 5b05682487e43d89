# What a build for Windows adds to Settings.cmake. It is a cross build, with cmake/mingw.cmake.

math(EXPR bits "8 * ${CMAKE_SIZEOF_VOID_P}")
find_program(WINGBEAT_DLLTOOL llvm-dlltool REQUIRED)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# msvcrt's own printf lacks %zu. GCC does not align the stack for the wide vectors that it spills.
add_compile_definitions(__USE_MINGW_ANSI_STDIO=1 _WIN32_WINNT=0x0601)
add_compile_options($<$<COMPILE_LANGUAGE:C>:-Wa,-muse-unaligned-vector-move>)
if(bits EQUAL 32) # where a caller aligns the stack to only 4 bytes
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-msse2;-mfpmath=sse;-mincoming-stack-boundary=2>")
endif()
add_link_options(-static)

# windows_dll(TARGET NAME EXPORTS pattern... [FOLDER folder] [IMPORT name] [ALIASES name...])
# Makes TARGET bin/FOLDER/NAME.dll, with the import library lib/IMPORT.lib and forwarders beside it.
function(windows_dll target name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "FOLDER;IMPORT" "EXPORTS;ALIASES")
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(stubs ${PROJECT_SOURCE_DIR}/cmake/windows-stubs)
  file(CONFIGURE OUTPUT ${stem}.map CONTENT "{ global: ${arg_EXPORTS}; local: *; };\n")
  target_link_options(${target} PRIVATE
    LINKER:--export-all-symbols,--kill-at,--version-script=${stem}.map,--output-def,${stem}.def)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} SUFFIX .dll
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin/${arg_FOLDER}
    LINK_DEPENDS "${stem}.map;${stubs}")
  if(arg_IMPORT)
    set(library ${PROJECT_BINARY_DIR}/lib/${arg_IMPORT}.lib)
    add_custom_command(TARGET ${target} POST_BUILD BYPRODUCTS ${library}
      COMMAND ${stubs} import ${stem}.def ${WINGBEAT_DLLTOOL} ${bits} ${library})
  endif()
  if(arg_ALIASES)
    add_custom_command(TARGET ${target} POST_BUILD COMMAND ${stubs} forward ${stem}.def
      ${CMAKE_C_COMPILER} $<TARGET_FILE_DIR:${target}> ${arg_ALIASES})
  endif()
endfunction()
