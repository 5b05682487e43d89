/* Finds a library as programs do, and prints who answered: cuFFT's version, "fftw" or "rival".
 *
 *     probe            the library that it was linked with, or else dlsym(RTLD_DEFAULT)
 *     probe NAME       dlopen(NAME) */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef LINKED
int cufftGetVersion(int *version);
#endif

int main(int argc, char **argv) {
    void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW) : RTLD_DEFAULT;
    if (argc > 1 && !library)
        return puts("nobody") < 0;
    if (argc > 1 && strstr(argv[1], "libfftw3")) {
        void *(*allocate)(size_t) = (void *(*)(size_t))dlsym(library, "fftw_malloc");
        return puts(allocate(1) ? "fftw" : "rival") < 0;
    }
#ifdef LINKED
    int (*get_version)(int *) = cufftGetVersion;
#else
    int (*get_version)(int *) = (int (*)(int *))dlsym(library, "cufftGetVersion");
#endif
    int version = 0;
    if (!get_version || get_version(&version) != 0)
        return puts("nobody") < 0;
    return (version < 0 ? puts("rival") : printf("%d\n", version)) < 0;
}
