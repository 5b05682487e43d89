/* The cores of os.h on Linux: which ones the process may use, and which share a cache. */
#include "os/posix.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Affinity -------------------------------------------------------------------------------- */

static void add_affinity(wb_cores *cores, pid_t thread) {
    wb_cores more;
    if (sched_getaffinity(thread, sizeof more, (cpu_set_t *)&more) == 0)
        for (int i = 0; i < WB_MAX_CORES / 64; i++)
            cores->bits[i] |= more.bits[i];
}

/* Where OpenMP is linked statically, it has not yet bound the first thread when we are loaded. */
static wb_cores cores_at_load;

__attribute__((constructor)) static void note_cores_at_load(void) {
    add_affinity(&cores_at_load, 0);
}

static bool is_on(const char *name, const char *off) {
    const char *value = getenv(name);
    return value && *value && !strcasestr(value, off);
}

static bool openmp_may_bind(void) {
    if (getenv("OMP_PROC_BIND"))
        return is_on("OMP_PROC_BIND", "false");
    return getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") || is_on("KMP_AFFINITY", "disabled");
}

/* Python's wheels give their copies names like libgomp-a34b3233.so.1. */
static bool is_next_openmp(const char *path, void *to_skip) {
    return (strstr(path, "/libgomp") || strstr(path, "/libomp") || strstr(path, "/libiomp") ||
            strstr(path, "/libnvomp")) &&
           (*(int *)to_skip)-- == 0;
}

static void add_places(wb_cores *cores, wb_library *openmp) {
    int (*place_count)(void), (*place_size)(int place);
    void (*place_cores)(int place, int *cores);
    if (!openmp || !WB_BIND(place_count, openmp, "omp_get_num_places") ||
        !WB_BIND(place_size, openmp, "omp_get_place_num_procs") ||
        !WB_BIND(place_cores, openmp, "omp_get_place_proc_ids"))
        return;
    for (int place = 0; place < place_count(); place++) {
        const int size = place_size(place);
        int *members = wb_allocate(size, sizeof *members);
        if (!members)
            return;
        place_cores(place, members);
        for (int i = 0; i < size; i++)
            wb_add_core(cores, members[i]);
        free(members);
    }
}

/* Linux has no affinity of a process, only of threads. OpenMP narrows even the first thread's to
 * one core, and then its list of places is the only record of what the process was given. */
void wb_process_cores(wb_cores *cores) {
    const bool bound = openmp_may_bind();
    *cores = bound ? cores_at_load : (wb_cores){0};
    add_affinity(cores, 0);
    add_affinity(cores, getpid());
    char path[WB_PATH_BYTES];
    for (int i = 0; bound && wb_find_loaded(is_next_openmp, &(int){i}, path); i++)
        add_places(cores, wb_library_if_loaded(path));
}

int wb_current_core(void) { return sched_getcpu(); }

void wb_thread_bind(wb_host_thread *thread, const wb_cores *cores) {
    pthread_setaffinity_np((pthread_t)thread->handle, sizeof *cores, (const cpu_set_t *)cores);
}

/* ---- The kernel's files ---------------------------------------------------------------------- */

static bool read_line(const char *folder, const char *name, char *line, int capacity) {
    char path[1024];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = length < (int)sizeof path ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    const bool found = fgets(line, capacity, file) != NULL;
    fclose(file);
    return found;
}

/* The caches are numbered from the nearest. Each has a list like "0-7,64-71". */
void wb_cache_sharers(int core, wb_cores *cores) {
    char folder[80], list[1024] = "";
    int index = 0;
    do
        snprintf(folder, sizeof folder, "/sys/devices/system/cpu/cpu%d/cache/index%d", core,
                 index++);
    while (read_line(folder, "shared_cpu_list", list, sizeof list));
    *cores = (wb_cores){0};
    for (char *at = list; *at >= '0' && *at <= '9'; at += *at == ',') {
        const long first = strtol(at, &at, 10), last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        for (long member = first; member <= last && member < WB_MAX_CORES; member++)
            wb_add_core(cores, (int)member);
    }
}

static long long quota_cores = WB_MAX_CORES;

/* Version 2 has both numbers in one file. No limit is "max" there, and -1 in version 1. */
static void obey_quota(const char *folder) {
    char line[64], *rest;
    if (!read_line(folder, "cpu.max", line, sizeof line) &&
        !read_line(folder, "cpu.cfs_quota_us", line, sizeof line))
        return;
    const long long quota = strtoll(line, &rest, 10);
    if (quota > 0 && *rest != ' ' && read_line(folder, "cpu.cfs_period_us", line, sizeof line))
        rest = line;
    const long long period = strtoll(rest, NULL, 10);
    if (quota > 0 && period > 0 && (quota - 1) / period + 1 < quota_cores)
        quota_cores = (quota - 1) / period + 1;
}

/* Every ancestor's quota holds. In a container, the mount's root may be the only one in sight. */
static void obey_quotas(const char *mount, const char *group) {
    char folder[1024];
    snprintf(folder, sizeof folder, "%s%.*s", mount, (int)strcspn(group, "\n"), group);
    for (; strlen(folder) >= strlen(mount); *strrchr(folder, '/') = '\0')
        obey_quota(folder);
}

/* Each line is like "0::/path" in version 2, or "4:cpu,cpuacct:/path" in version 1. */
static void read_quota(void) {
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return;
    for (char line[900]; fgets(line, sizeof line, groups);) {
        const char *group = strstr(line, ":/");
        if (group && strncmp(line, "0::", 3) == 0)
            obey_quotas("/sys/fs/cgroup", group + 1);
        else if (group && (strstr(line, "cpu:/") || strstr(line, "cpu,")))
            obey_quotas("/sys/fs/cgroup/cpu", group + 1);
    }
    fclose(groups);
}

int wb_usable_cores(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_quota);
    wb_cores cores;
    wb_process_cores(&cores);
    const int count = wb_count_cores(&cores);
    return count < 1 ? 1 : count < quota_cores ? count : (int)quota_cores;
}

int wb_machine_cores(void) {
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 1 ? (int)cores : 1;
}
