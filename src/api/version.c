#include "wingbeat.h"

#define QUOTE(token) #token
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *wingbeat_version(void) {
    return DOTTED(WINGBEAT_VERSION_MAJOR, WINGBEAT_VERSION_MINOR, WINGBEAT_VERSION_PATCH);
}
