/* The command writes UTF-8, which a console shows rightly only when told so. */
#include <stdlib.h>
#include <windows.h>

static UINT code_page;

static void restore(void) { SetConsoleOutputCP(code_page); }

__attribute__((constructor)) static void use_utf8(void) {
    code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8))
        atexit(restore);
}
