# A set that the processor lacks gives way to the next, so every machine runs all that it can.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(sets neon portable)
else()
  set(sets avx512 avx2 portable)
endif()
foreach(set IN LISTS sets)
  add_test(NAME cpu_sweep_${set} COMMAND wingbeat_sweep --device cpu --seed 3
    --kinds c2c,r2c,c2r,r2r,filter,rfilter --points 2^12 random 300 fused 300
    file ${CMAKE_CURRENT_SOURCE_DIR}/routes.txt)
  # Butterflies that are whole transforms: one line, and more than the widest vector takes at once.
  foreach(batch 1 19)
    add_test(NAME cpu_short_${batch}_${set} COMMAND wingbeat_sweep --batch ${batch} lengths 2 16)
    set_tests_properties(cpu_short_${batch}_${set}
      PROPERTIES ENVIRONMENT "WINGBEAT_DEVICE=cpu;WINGBEAT_CPU_ISA=${set}")
  endforeach()
  add_test(NAME cpu_exact_${set} COMMAND test_exact)
  add_test(NAME cpu_exceptions_${set} COMMAND test_cpu_exceptions)
  set_tests_properties(cpu_sweep_${set} cpu_exact_${set} cpu_exceptions_${set}
    PROPERTIES ENVIRONMENT "WINGBEAT_DEVICE=cpu;WINGBEAT_CPU_ISA=${set}")
endforeach()

add_executable(test_cpu_exceptions test_exceptions.c)
target_link_libraries(test_cpu_exceptions PRIVATE wingbeat_support wingbeat ${CMOCKA})

wingbeat_test(cpu SOURCES test_cpu.c LIBRARIES wingbeat_support wingbeat
  ENVIRONMENT WINGBEAT_DEVICE=cpu LABELS threads)
wingbeat_test(cpu_shorts SOURCES test_shorts.c LIBRARIES wingbeat_support wingbeat_internals)
wingbeat_test(cpu_dial SOURCES test_dial.c LIBRARIES wingbeat_support wingbeat_internals)
wingbeat_test(cpu_memory SOURCES test_memory.c LIBRARIES wingbeat_support wingbeat
  ENVIRONMENT WINGBEAT_DEVICE=cpu LABELS unsanitized)
