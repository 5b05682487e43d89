#include "symbols.h"

#include "commands.h"

#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <wingbeat.h>

void *open_peer(const char *name) {
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    return library && !dlsym(library, "wingbeat_version") ? library : NULL;
}

char *drop_in_path(const char *file) {
    Dl_info library;
    char *path;
    if (!dladdr(wingbeat_version(), &library) ||
        asprintf(&path, "%s/wingbeat/%s", dirname(strdupa(library.dli_fname)), file) < 0)
        errx(EXIT_FAILURE, "cannot tell where libwingbeat is");
    return path;
}
