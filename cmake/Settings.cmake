# What every target shares: the language, the warnings, and a build folder that can be moved.

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options($<$<CONFIG:>:-O2>) # within a project that has chosen no build type

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The roots of unity and every test for NaN need IEEE arithmetic, whatever flags came before these.
# At link time such flags would also set flush-to-zero in each program that loads us. Only a later
# -O takes back -Ofast there. The standard libraries end the link line in every generator, whereas
# Makefiles put link options before LDFLAGS.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-fno-fast-math>)
string(APPEND CMAKE_C_STANDARD_LIBRARIES " -O2 -fno-fast-math -fno-unsafe-math-optimizations")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra;-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes>")
if(WINGBEAT_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-Werror>)
endif()

if(WINGBEAT_SANITIZE)
  set(sanitizers address,undefined)
  if(WINGBEAT_SANITIZE STREQUAL thread)
    set(sanitizers thread)
  elseif(WINGBEAT_SANITIZE STREQUAL fuzzer)
    string(APPEND sanitizers ,fuzzer-no-link)
  endif()
  string(APPEND CMAKE_C_FLAGS " -fsanitize=${sanitizers} -fno-sanitize-recover=all")
  set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
endif()

find_package(Threads REQUIRED)

if(WIN32)
  include(${CMAKE_CURRENT_LIST_DIR}/WindowsSettings.cmake)
endif()
