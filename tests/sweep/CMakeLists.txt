add_executable(wingbeat_sweep main.c run.c sets.c)
target_link_libraries(wingbeat_sweep PRIVATE wingbeat_support wingbeat)

# Seeded slices of `make sweep`, on the default device. On a GPU, compiling takes most of their time.
set(sweep wingbeat_sweep --jobs 8)
add_test(NAME sweep_lengths COMMAND ${sweep} --points 1200 lengths 1 256 samples 40 256 2^16)
add_test(NAME sweep_random COMMAND ${sweep} --points 2^13 random 1000)
add_test(NAME sweep_fused COMMAND ${sweep} --points 2^11 fused 600)
add_test(NAME sweep_threads COMMAND wingbeat_sweep --points 2^17 --seed 2 random 60 fused 12)
set_tests_properties(sweep_threads PROPERTIES LABELS threads)
