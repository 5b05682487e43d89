/* Libraries that are opened at run time. */
#ifndef WINGBEAT_CLI_SYMBOLS_H
#define WINGBEAT_CLI_SYMBOLS_H

#include "os/os.h"

/* Opens a peer's library. Under `wingbeat run` its name leads to our own drop-in, which would only
 * race against itself. */
wb_library *open_peer(const char *name);

/* Where `file` lies among the drop-in libraries: in a folder beside libwingbeat, wherever that has
 * been moved. The caller frees the path. */
char *drop_in_path(const char *file);

#endif
