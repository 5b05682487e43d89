/* Functions from libraries that are opened at run time. */
#ifndef WINGBEAT_CLI_SYMBOLS_H
#define WINGBEAT_CLI_SYMBOLS_H

#include <dlfcn.h>

/* Sets a function pointer, and is true if the library has that function. */
#define BIND(pointer, library, name) ((*(void **)&(pointer) = dlsym(library, name)) != NULL)

/* Opens a peer's library. Under `wingbeat run` its name leads to our own drop-in, which would only
 * race against itself. */
void *open_peer(const char *name);

/* Where `file` lies among the drop-in libraries: in a folder beside libwingbeat, wherever that has
 * been moved. The caller frees the path. */
char *drop_in_path(const char *file);

#endif
