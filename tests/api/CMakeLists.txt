wingbeat_test(arguments SOURCES test_arguments.c LIBRARIES wingbeat)
wingbeat_test(pointwise SOURCES test_pointwise.c LIBRARIES wingbeat)
wingbeat_test(threads SOURCES test_threads.c LIBRARIES wingbeat_support wingbeat LABELS threads)
wingbeat_also_on_standin(threads tiny)
