/* What the files of os.h on Linux share. */
#ifndef WB_OS_POSIX_H
#define WB_OS_POSIX_H

#include "os/os.h"

typedef bool wb_path_test(const char *path, void *argument);

/* Gives the path of the first loaded library that passes the test, or false. The test runs under
 * the loader's lock. */
bool wb_find_loaded(wb_path_test *test, void *argument, char path[WB_PATH_BYTES]);

#endif
