wingbeat_fuzzer(native SOURCES native.c LIBRARIES wingbeat_support wingbeat ARGUMENTS -max_len=200)
wingbeat_fuzzer(native_standin SOURCES native.c LIBRARIES wingbeat_support wingbeat standin
  ARGUMENTS -max_len=200 ENVIRONMENT STANDIN_GPUS=tiny)
wingbeat_fuzzer(cufft SOURCES cufft.c LIBRARIES cufft12 ARGUMENTS -max_len=300)
target_compile_definitions(fuzz_cufft PRIVATE WINGBEAT_NO_CUDA_HEADERS)
