#include "symbols.h"

#include "base/text.h"
#include "commands.h"

#include <wingbeat.h>

/* Windows does not look for a symbol among a library's dependencies. But there, what users put in a
 * peer's place is a copy, and its folder shows whether it came with ours. */
static bool is_ours(wb_library *library) {
    char folder[WB_PATH_BYTES];
    wb_text core = {0};
    if (WB_WINDOWS && wb_library_folder(library, folder))
        wb_print(&core, "%s/wingbeat.dll", folder);
    const bool beside = core.data && wb_library_open(core.data);
    wb_text_free(&core);
    return beside || wb_library_symbol(library, "wingbeat_version");
}

wb_library *open_peer(const char *name) {
    wb_library *library = wb_library_open(name);
    return library && !is_ours(library) ? library : NULL;
}

char *drop_in_path(const char *file) {
    char folder[WB_PATH_BYTES];
    if (!wb_library_folder(wb_library_at(wingbeat_version()), folder))
        errx(EXIT_FAILURE, "cannot tell where libwingbeat is");
    wb_text path = {0};
    wb_print(&path, "%s/wingbeat/%s", folder, file);
    return must(path.failed ? NULL : path.data);
}
