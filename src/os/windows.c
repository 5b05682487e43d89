/* os.h on Windows. It keeps to one group of processors, which has up to 64. */
#include "os/os.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <process.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Text ------------------------------------------------------------------------------------ */

/* The caller frees it. Null without memory. */
static wchar_t *widen(const char *text) {
    const int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = wb_allocate(length, sizeof *wide);
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

/* As many characters as fit. */
static void narrow(const wchar_t *wide, char *text, size_t capacity) {
    int length = (int)wcsnlen(wide, capacity - 1), bytes = 0;
    while (length > 0 &&
           WideCharToMultiByte(CP_UTF8, 0, wide, length, NULL, 0, NULL, NULL) >= (int)capacity)
        length--;
    if (length > 0)
        bytes = WideCharToMultiByte(CP_UTF8, 0, wide, length, text, (int)capacity, NULL, NULL);
    text[bytes] = '\0';
}

/* ---- Memory, locks and threads --------------------------------------------------------------- */

uint64_t wb_physical_memory(void) {
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    return GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : 0;
}

bool wb_is_readable(const void *address) {
    char byte;
    return ReadProcessMemory(GetCurrentProcess(), address, &byte, 1, NULL);
}

void wb_lock(wb_mutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }
void wb_unlock(wb_mutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }

void wb_condition_wait(wb_condition *condition, wb_mutex *held) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)held, INFINITE, 0);
}

void wb_condition_wake_all(wb_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void wb_call_once(wb_once *once, void (*function)(void)) {
    BOOL pending;
    if (InitOnceBeginInitialize((INIT_ONCE *)once, 0, &pending, NULL) && pending) {
        function();
        InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    }
}

/* Our threads outlive every plan, so their code must outlive FreeLibrary. */
__attribute__((constructor)) static void stay_loaded(void) {
    static const char anchor;
    wb_library_at(&anchor);
}

/* A thread needs the loader's lock to begin and to end, and a DLL's constructors and destructors
 * hold that. So a join waits for neither. It runs the function itself if the thread has not
 * begun, and else waits until that has returned, or until the process's exit has killed it. */
typedef struct ticket {
    HANDLE handle;
    const wb_host_thread *thread;
    atomic_bool taken; /* the second to set it frees the ticket */
    atomic_bool done;
} ticket;

static unsigned __stdcall run_thread(void *argument) {
    ticket *t = argument;
    if (atomic_exchange(&t->taken, true)) {
        free(t);
        return 0;
    }
    t->thread->function(t->thread->argument);
    t->done = true;
    return 0;
}

bool wb_thread_start(wb_host_thread *thread, void (*function)(void *argument), void *argument) {
    ticket *t = wb_allocate(1, sizeof *t);
    if (!t)
        return false;
    *thread = (wb_host_thread){function, argument, (uintptr_t)t};
    t->thread = thread;
    t->handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, t, 0, NULL);
    if (t->handle)
        return true;
    free(t);
    return false;
}

void wb_thread_join(wb_host_thread *thread) {
    ticket *t = (ticket *)thread->handle;
    const HANDLE handle = t->handle;
    if (atomic_exchange(&t->taken, true)) {
        while (!t->done && WaitForSingleObject(handle, 1) == WAIT_TIMEOUT) {
        }
        free(t);
    } else {
        thread->function(thread->argument);
    }
    CloseHandle(handle);
}

/* In ntdll, and documented, but in none of MinGW's headers. */
static BOOLEAN(NTAPI *is_shutting_down)(void);

__attribute__((constructor)) static void watch_for_exit(void) {
    (void)WB_BIND(is_shutting_down, (wb_library *)GetModuleHandleW(L"ntdll.dll"),
                  "RtlDllShutdownInProgress");
}

bool wb_threads_were_killed(void) { return is_shutting_down && is_shutting_down(); }

void wb_yield(void) { SwitchToThread(); }

void wb_on_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    (void)before, (void)in_parent, (void)in_child;
}

/* ---- Cores ----------------------------------------------------------------------------------- */

void wb_process_cores(wb_cores *cores) {
    DWORD_PTR ours, all;
    *cores = (wb_cores){{GetProcessAffinityMask(GetCurrentProcess(), &ours, &all) ? ours : 0}};
}

/* A process that has threads in several groups is given no mask. */
int wb_usable_cores(void) {
    wb_cores cores;
    wb_process_cores(&cores);
    return cores.bits[0] ? wb_count_cores(&cores) : wb_machine_cores();
}

int wb_machine_cores(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return (int)system.dwNumberOfProcessors;
}

int wb_current_core(void) { return (int)GetCurrentProcessorNumber(); }

void wb_cache_sharers(int core, wb_cores *cores) {
    *cores = (wb_cores){0};
    DWORD bytes = 0;
    GetLogicalProcessorInformation(NULL, &bytes);
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = wb_allocate(bytes, 1);
    if (parts && GetLogicalProcessorInformation(parts, &bytes))
        for (size_t i = 0; i < bytes / sizeof *parts; i++)
            if (parts[i].Relationship == RelationCache &&
                (uint64_t)parts[i].ProcessorMask >> core & 1)
                cores->bits[0] |= parts[i].ProcessorMask;
    free(parts);
}

void wb_thread_bind(wb_host_thread *thread, const wb_cores *cores) {
    SetThreadAffinityMask(((ticket *)thread->handle)->handle, (DWORD_PTR)cores->bits[0]);
}

/* ---- Shared libraries ------------------------------------------------------------------------ */

static _Thread_local char library_error[1024] = "no reason is known";

static void note_error(const char *name, DWORD code) {
    wchar_t wide[256] = L"";
    char reason[512];
    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, code, 0, wide,
                   ARRAYSIZE(wide), NULL);
    narrow(wide, reason, sizeof reason);
    snprintf(library_error, sizeof library_error, "%s: %.*s", name, (int)strcspn(reason, "\r\n"),
             reason);
}

const char *wb_library_error(void) { return library_error; }

/* What a library that is given by its path needs is looked for beside it. A failure must not open a
 * dialog box. */
wb_library *wb_library_open(const char *name) {
    wchar_t *wide = widen(name);
    for (wchar_t *slash; wide && (slash = wcschr(wide, L'/'));)
        *slash = L'\\';
    DWORD mode;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    const DWORD search = strpbrk(name, "/\\") ? LOAD_WITH_ALTERED_SEARCH_PATH : 0;
    const HMODULE library = wide ? LoadLibraryExW(wide, NULL, search) : NULL;
    if (!library)
        note_error(name, wide ? GetLastError() : ERROR_NOT_ENOUGH_MEMORY);
    SetThreadErrorMode(mode, NULL);
    free(wide);
    return (wb_library *)library;
}

static wb_library *pin(DWORD how, const void *name_or_address) {
    HMODULE library;
    return GetModuleHandleExW(how | GET_MODULE_HANDLE_EX_FLAG_PIN, name_or_address, &library)
               ? (wb_library *)library
               : NULL;
}

static atomic_uint loader_events = 1; /* each load and each unload counts */
static bool is_counting;

static void CALLBACK count_event(ULONG reason, const void *library, void *context) {
    (void)reason, (void)library, (void)context;
    loader_events++;
}

/* Before any thread can hold a lock of ours, since this takes the loader's. */
__attribute__((constructor)) static void start_counting(void) {
    LONG(NTAPI * subscribe)(ULONG flags, void *callback, void *context, void **cookie);
    void *cookie;
    is_counting = WB_BIND(subscribe, pin(0, L"ntdll.dll"), "LdrRegisterDllNotification") &&
                  subscribe(0, (void *)count_event, NULL, &cookie) == 0;
}

/* Wine searches the disk to find that a name is not loaded, which takes longer than most plans. So
 * a miss stands until the loader has done something. */
wb_library *wb_library_if_loaded(const char *name) {
    static _Thread_local struct {
        unsigned events;
        char name[24];
    } misses[4];
    const unsigned events = loader_events;
    size_t free_place = 0;
    for (size_t i = 0; is_counting && i < ARRAYSIZE(misses); i++)
        if (misses[i].events != events)
            free_place = i;
        else if (strcmp(misses[i].name, name) == 0)
            return NULL;
    wchar_t *wide = widen(name);
    wb_library *library = wide ? pin(0, wide) : NULL;
    if (wide && !library && strlen(name) < sizeof misses->name) {
        misses[free_place].events = events;
        memcpy(misses[free_place].name, name, strlen(name) + 1);
    }
    free(wide);
    return library;
}

/* Only whole names are found, which is all that any caller on Windows has. */
wb_library *wb_library_like(const char *name, wb_library_watch *watch) {
    (void)watch;
    return wb_library_if_loaded(name);
}

wb_library *wb_library_at(const void *address) {
    return pin(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address);
}

void *wb_library_symbol(wb_library *library, const char *name) {
    void *symbol = (void *)GetProcAddress((HMODULE)library, name);
    if (!symbol)
        note_error(name, GetLastError());
    return symbol;
}

bool wb_library_folder(wb_library *library, char folder[WB_PATH_BYTES]) {
    wchar_t path[WB_PATH_BYTES / 3]; /* each takes up to 3 bytes */
    const DWORD length = library ? GetModuleFileNameW((HMODULE)library, path, ARRAYSIZE(path)) : 0;
    if (length == 0 || length == ARRAYSIZE(path))
        return false;
    *wcsrchr(path, L'\\') = L'\0';
    narrow(path, folder, WB_PATH_BYTES);
    return true;
}

/* ---- The process ----------------------------------------------------------------------------- */

/* Each C library keeps a copy of the environment, and the program's may not be ours. */
bool wb_getenv(const char *name, char *value, size_t capacity) {
    *value = '\0';
    wchar_t wide_name[64];
    const DWORD length = MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, ARRAYSIZE(wide_name))
                             ? GetEnvironmentVariableW(wide_name, NULL, 0)
                             : 0;
    wchar_t *wide = length ? wb_allocate(length, sizeof *wide) : NULL;
    if (wide && GetEnvironmentVariableW(wide_name, wide, length) < length)
        narrow(wide, value, capacity);
    free(wide);
    return length != 0;
}

void wb_make_folders(const char *path) {
    wchar_t *wide = widen(path);
    for (size_t end = 1; wide && wide[end - 1]; end++) {
        const wchar_t next = wide[end];
        if (next != L'/' && next != L'\\' && next)
            continue;
        wide[end] = L'\0';
        CreateDirectoryW(wide, NULL);
        wide[end] = next;
    }
    free(wide);
}

double wb_seconds(void) {
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart / (double)per_second.QuadPart;
}

/* A console would read bytes in its own code page. */
static void write_error(const char *text) {
    const HANDLE stream = GetStdHandle(STD_ERROR_HANDLE);
    DWORD mode, written;
    wchar_t *wide = GetConsoleMode(stream, &mode) ? widen(text) : NULL;
    if (wide)
        WriteConsoleW(stream, wide, (DWORD)wcslen(wide), &written, NULL);
    else
        WriteFile(stream, text, (DWORD)strlen(text), &written, NULL);
    free(wide);
}

void wb_write_error_line(const char *prefix, const char *text) {
    static wb_mutex turn;
    wb_lock(&turn);
    write_error(prefix);
    write_error(text);
    write_error("\r\n");
    wb_unlock(&turn);
}
