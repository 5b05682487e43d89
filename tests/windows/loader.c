/* usage: loader exports DLL   looks up each name on standard input
 *        loader unload DLL    frees cuFFT while its threads live, twice, and exits with them
 *        loader host DLL      lets it run for a moment, and exits */
#define WINGBEAT_NO_CUDA_HEADERS
#include <cufft.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define POINTS (1 << 17)
#define FIND(name) __typeof__(name) *name##_ = (void *)GetProcAddress(library, #name)

static bool has_every_name(HMODULE library) {
    int found = 0, missing = 0;
    for (char name[128]; scanf("%127s", name) == 1;)
        if (GetProcAddress(library, name))
            found++;
        else
            missing += printf("%s is missing\n", name);
    return found > 0 && missing == 0;
}

/* The array is aligned as little as malloc may align it. */
static bool transforms(HMODULE library) {
    FIND(cufftPlan1d);
    FIND(cufftExecZ2Z);
    FIND(cufftDestroy);
    _Alignas(32) static double memory[2 * POINTS + 2];
    double *x = memory + MEMORY_ALLOCATION_ALIGNMENT / sizeof *x;
    for (int i = 0; i < 2 * POINTS; i++)
        x[i] = i == 0;
    cufftHandle plan;
    bool right = cufftPlan1d_(&plan, POINTS, CUFFT_Z2Z, 1) == CUFFT_SUCCESS &&
                 cufftExecZ2Z_(plan, (void *)x, (void *)x, CUFFT_FORWARD) == CUFFT_SUCCESS &&
                 cufftDestroy_(plan) == CUFFT_SUCCESS && FreeLibrary(library);
    for (int i = 0; i < 2 * POINTS; i++)
        right &= x[i] == (i % 2 == 0);
    return right;
}

/* As .NET, Java and Python load a library, which need not lie beside the program. */
static HMODULE load(const wchar_t *name) {
    wchar_t path[MAX_PATH];
    return GetFullPathNameW(name, MAX_PATH, path, NULL)
               ? LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH)
               : NULL;
}

int wmain(int argc, wchar_t **argv);

int wmain(int argc, wchar_t **argv) {
    const HMODULE library = argc == 3 ? load(argv[2]) : NULL;
    if (!library)
        return 2;
    if (wcscmp(argv[1], L"exports") == 0)
        return !has_every_name(library);
    if (wcscmp(argv[1], L"host") == 0)
        return (int)SleepEx(200, FALSE);
    if (!transforms(library))
        return 1;
    Sleep(100); /* for a thread whose code is gone to crash */
    return !transforms(load(argv[2]));
}
