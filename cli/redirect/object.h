/* What the dynamic section says of a program or a library that the dynamic linker has mapped. */
#ifndef WINGBEAT_CLI_REDIRECT_OBJECT_H
#define WINGBEAT_CLI_REDIRECT_OBJECT_H

#include <link.h>
#include <stdbool.h>

typedef const struct link_map *object;

/* The first library that it needs whose name passes the test, or null. */
const char *object_needs(object o, bool (*test)(const char *name));

bool object_defines(object o, const char *symbol);
bool object_imports(object o, const char *prefix);

/* No later search finds a symbol in it. What has been bound stays so. It must have a GNU hash
 * table, on pages that hold no code. */
void object_hide(object o);

#endif
