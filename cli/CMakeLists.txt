# The wingbeat command. All but main() is a library, so that tests can reach its parts.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(wingbeat_cli STATIC ${sources})
target_include_directories(wingbeat_cli PUBLIC .)
target_link_libraries(wingbeat_cli PUBLIC wingbeat m Threads::Threads ${CMAKE_DL_LIBS})

add_executable(wingbeat_command main.c)
target_link_libraries(wingbeat_command PRIVATE wingbeat_cli)
set_target_properties(wingbeat_command PROPERTIES OUTPUT_NAME wingbeat)

add_subdirectory(redirect)
