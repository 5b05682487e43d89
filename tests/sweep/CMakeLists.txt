add_executable(wingbeat_sweep main.c run.c sets.c)
target_link_libraries(wingbeat_sweep PRIVATE wingbeat_support wingbeat)
