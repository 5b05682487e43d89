/* An auditor for the dynamic linker (see rtld-audit(7)). When a program asks for a library whose
 * name starts with PREFIX, by any path, and our folder has its counterpart, it gets that instead.
 *
 * The counterpart has the same stem and major version. libcufft.so.11.2.1.3 is served by
 * libcufft.so.11, and so is libcufft-0a1b2c3d.so.11, as Python wheels rename what they bundle. A
 * name without a version gets the NEWEST: in a wheel our link for it is a copy, with state of its
 * own. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

EXPORT unsigned la_version(unsigned version) {
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* The dynamic linker holds its lock during the call, and copies the answer. */
EXPORT char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    static char counterpart[PATH_MAX];
    (void)cookie;
    const char *file = basename(name), *suffix = strstr(file, ".so");
    Dl_info self;
    if (flag != LA_SER_ORIG || strncmp(file, PREFIX, strlen(PREFIX)) != 0 || !suffix ||
        !dladdr(counterpart, &self))
        return (char *)name;
    const int folder_length = (int)(basename(self.dli_fname) - self.dli_fname);
    const int stem_length = (int)strcspn(file, "-.");
    const char *version = suffix[strlen(".so")] ? suffix + strlen(".so") : NEWEST;
    const int major_length = 1 + (int)strcspn(version + 1, ".");
    const int length = snprintf(counterpart, sizeof counterpart, "%.*s%.*s.so%.*s", folder_length,
                                self.dli_fname, stem_length, file, major_length, version);
    return length < PATH_MAX && access(counterpart, F_OK) == 0 ? counterpart : (char *)name;
}
