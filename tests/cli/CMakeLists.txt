wingbeat_test(cli_cases SOURCES test_cases.c LIBRARIES wingbeat_cli)
target_compile_definitions(test_cli_cases PRIVATE APPS_TSV="${PROJECT_SOURCE_DIR}/bench/apps.tsv")
wingbeat_test(cli_bench SOURCES test_bench.c LIBRARIES wingbeat_cli ENVIRONMENT WINGBEAT_DEVICE=cpu)
target_link_options(test_cli_bench PRIVATE LINKER:--wrap=wingbeat_execute)

# command_test(NAME PATTERN ARGUMENT...): what `wingbeat ARGUMENT...` prints must match.
function(command_test name pattern)
  add_test(NAME command_${name} COMMAND wingbeat_command ${ARGN})
  set_tests_properties(command_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}"
    FAIL_REGULAR_EXPRESSION "FAILED|Sanitizer")
endfunction()

command_test(info "Wingbeat [0-9.]+\ncpu .*\ndefault " info)
command_test(check "20 of 20 transforms are right" check)
command_test(plan "1920" plan r2c f32 1080 x 1920 2 --device CPU)
command_test(machine "^c2c f32 1048576 4.*pass" plan --machine H100 c2c f32 2^20 4)
command_test(machine_kernels "\\.target sm_90.*\\.entry" plan --machine h100 --kernels r2c f32 64 8)
command_test(machine_random "# c2c f64 [0-9x]+ [0-9]+ inplace" plan --machine h100 --random 4 --family apps)
command_test(machine_unknown "h1000.*h100" plan --machine h1000 c2c f32 8)
command_test(table "FFTW/us speedup.*c2c f64 60 2 inplace +[0-9]"
  bench "C2C f64 60 2 inplace" --device cpu --rounds 1)
command_test(tsv "wingbeat_error.*\npow2\tc2c f[0-9]+ [0-9]+ 1\t[0-9]"
  bench --random 2 --family pow2 --tsv --no-peer --device cpu --rounds 1)
command_test(planning "Wingbeat, median and worst.*200 random real lengths"
  bench --planning --no-peer --device cpu r2c f32 100)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/formula.txt "=1+1 c2c f32 8")
command_test(formula "\n'=1\\+1\tc2c" bench --planning --tsv --no-peer --device cpu formula.txt)
command_test(report "default .*20 of 20.*wingbeat bench --device cpu --random 1 "
  report --device cpu --random 1 --family pow2)
command_test(mistake "'f33' is not a precision" bench c2c f33 8)
command_test(commas "^c2c f32 64 4\n" plan c2c,f32,64,4 --device cpu)
command_test(absent "No such file" plan "my cases.tsv")
command_test(too_large "2\\^40" plan c2c f32 2^41)

wingbeat_fuzzer(cases SOURCES fuzz_cases.c LIBRARIES wingbeat_cli)

# The GPU's side of the benchmark, on the stand-in driver and beside a library that acts as cuFFT.
find_library(FFTW_DOUBLE fftw3 REQUIRED)
add_library(cli_rival_cufft SHARED rival_cufft.c)
target_include_directories(cli_rival_cufft PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cli_rival_cufft PRIVATE ${FFTW_DOUBLE}) # and libwingbeat, through the command
set_target_properties(cli_rival_cufft PROPERTIES
  OUTPUT_NAME cufft SUFFIX .so.12 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
