/* The least recently used plans go first. But a loop over ever new lengths would then fill the
 * cache with plans that it never needs again, and their fresh pages cost more than planning does.
 * So cheap plans start on a short list of their own, and reach the long one when they are asked for
 * a second time, even after they were dropped (2Q: Johnson and Shasha, 1994). */
#include "cache.h"

#include <stdlib.h>
#include <string.h>

#define CAPSULE "wingbeat.entry"

enum { MOST_ON_TRIAL = 16, HASHES = 1 << 17 };

/* It belongs to its capsule in `entries`. Comparing keys and freeing values may run Python code and
 * so let other threads in. They may then find an entry that is on no list. */
typedef struct entry {
    struct entry *newer, *older;
    struct list *list;
    PyObject *key, *value;
    size_t bytes;
} entry;

typedef struct list {
    entry ends;
    Py_ssize_t count;
} list;

static list on_trial = {.ends = {.newer = &on_trial.ends, .older = &on_trial.ends}};
static list proven = {.ends = {.newer = &proven.ends, .older = &proven.ends}};
static struct {
    uint8_t bits[HASHES / 8];
    int count;
} tried; /* the hashes of keys that have been on trial */
static PyObject *entries;
static size_t kept_bytes, limit;
static work_area spare;

static void enlist(entry *e, list *to) {
    e->list = to;
    e->newer = &to->ends;
    e->older = to->ends.older;
    e->newer->older = e->older->newer = e;
    to->count++;
    kept_bytes += e->bytes;
}

static void delist(entry *e) {
    e->newer->older = e->older;
    e->older->newer = e->newer;
    e->list->count--;
    e->list = NULL;
    kept_bytes -= e->bytes;
}

static void destroy(PyObject *capsule) {
    entry *e = PyCapsule_GetPointer(capsule, CAPSULE);
    if (e->list)
        delist(e);
    Py_DECREF(e->key);
    Py_DECREF(e->value);
    PyMem_Free(e);
}

static bool drop_oldest(list *from) {
    entry *e = from->ends.newer;
    PyObject *key = Py_NewRef(e->key);
    delist(e);
    if (PyDict_DelItem(entries, key) < 0 && PyErr_ExceptionMatches(PyExc_KeyError))
        PyErr_Clear(); /* other threads have replaced it meanwhile, and dropped that */
    Py_DECREF(key);
    return !PyErr_Occurred();
}

static bool shrink(size_t bytes) {
    while (kept_bytes > bytes || on_trial.count > MOST_ON_TRIAL)
        if (!drop_oldest(on_trial.count ? &on_trial : &proven))
            return false;
    return true;
}

PyObject *cache_find(PyObject *key) {
    PyObject *capsule = PyDict_GetItemWithError(entries, key);
    if (!capsule)
        return NULL;
    entry *e = PyCapsule_GetPointer(capsule, CAPSULE);
    if (e->list) {
        delist(e);
        enlist(e, &proven);
    }
    return Py_NewRef(e->value);
}

/* All are forgotten before many keys would be taken for others. */
static bool is_untried(PyObject *key) {
    const size_t hash = (size_t)PyObject_Hash(key) % HASHES;
    if (tried.bits[hash / 8] >> hash % 8 & 1)
        return false;
    if (++tried.count > HASHES / 16)
        memset(&tried, 0, sizeof tried);
    tried.bits[hash / 8] |= (uint8_t)(1 << hash % 8);
    return true;
}

bool cache_keep(PyObject *key, PyObject *value, size_t bytes, bool is_cheap) {
    if (bytes > limit)
        return true;
    entry *e = PyMem_Malloc(sizeof *e);
    PyObject *capsule = e ? PyCapsule_New(e, CAPSULE, destroy) : PyErr_NoMemory();
    if (!e || !capsule) {
        PyMem_Free(e);
        return false;
    }
    *e = (entry){.key = Py_NewRef(key), .value = Py_NewRef(value), .bytes = bytes};
    const bool kept = PyDict_SetItem(entries, key, capsule) == 0;
    if (kept)
        enlist(e, is_cheap && is_untried(key) ? &on_trial : &proven);
    Py_DECREF(capsule);
    return kept && shrink(limit);
}

/* A short line has whole tables of roots of unity, and a long one a share of that. A large prime
 * factor adds a chirp and its spectrum, and type 1 transforms another length than n. */
size_t plan_bytes(const int64_t *lengths, int rank, bool is_double, wingbeat_kind kind,
                  wingbeat_r2r r2r) {
    static const double shares[] = {0.25, 0.5, 0.5, 2.25, 0.5, 0.75};
    double points = 0;
    for (int i = 0; i < rank; i++) {
        int64_t rough = lengths[i];
        for (int p = 2; p <= 13; p += p == 2 ? 1 : 2)
            while (rough > 1 && rough % p == 0)
                rough /= p;
        const bool has_chirp = r2r == WINGBEAT_DCT1 || r2r == WINGBEAT_DST1 || rough > 1;
        points += 6.0 * (double)Py_MIN(lengths[i], 8192) +
                  (double)lengths[i] * (shares[kind] + 4 * has_chirp);
    }
    return (size_t)Py_MIN(65536 + points * (is_double ? 16 : 8), (double)(SIZE_MAX / 4));
}

/* ---- The work area, which is kept because fresh pages cost as much as the transform ---------- */

bool work_take(work_area *area, size_t bytes) {
    *area = spare;
    spare = (work_area){0};
    if (area->bytes >= bytes)
        return true;
    free(area->data);
    *area = (work_area){malloc(bytes), bytes};
    if (!area->data)
        PyErr_NoMemory();
    return area->data != NULL;
}

void work_give(work_area area) {
    if (spare.data || area.bytes > limit)
        free(area.data);
    else
        spare = area;
}

/* ---- For Python ------------------------------------------------------------------------------ */

static PyObject *find(PyObject *module, PyObject *key) {
    (void)module;
    PyObject *value = cache_find(key);
    return value || PyErr_Occurred() ? value : Py_NewRef(Py_None);
}

static PyObject *keep(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *key, *value;
    Py_ssize_t bytes;
    if (!PyArg_ParseTuple(arguments, "OOn", &key, &value, &bytes))
        return NULL;
    return cache_keep(key, value, (size_t)bytes, false) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *set_limit(PyObject *module, PyObject *number) {
    (void)module;
    const size_t bytes = PyLong_AsSize_t(number);
    if (PyErr_Occurred())
        return NULL;
    limit = bytes;
    free(spare.data);
    spare = (work_area){0};
    return shrink(limit) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *clear(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    memset(&tried, 0, sizeof tried);
    free(spare.data);
    spare = (work_area){0};
    return shrink(0) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *info(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return Py_BuildValue("nnn", on_trial.count + proven.count, (Py_ssize_t)kept_bytes,
                         (Py_ssize_t)limit);
}

static PyObject *bytes_of_plan(PyObject *module, PyObject *arguments) {
    (void)module;
    integers lengths;
    int is_double, kind = WINGBEAT_FILTER_REAL, r2r = 0;
    if (!PyArg_ParseTuple(arguments, "O&p|ii", to_integers, &lengths, &is_double, &kind, &r2r))
        return NULL;
    return PyLong_FromSize_t(
        plan_bytes(lengths.at, lengths.count, is_double, (wingbeat_kind)kind, (wingbeat_r2r)r2r));
}

bool cache_add_to(PyObject *module) {
    static PyMethodDef methods[] = {
        {"find", find, METH_O, NULL},
        {"keep", keep, METH_VARARGS, NULL},
        {"set_cache_limit", set_limit, METH_O, NULL},
        {"clear_cache", clear, METH_NOARGS, NULL},
        {"cache_info", info, METH_NOARGS, NULL},
        {"plan_bytes", bytes_of_plan, METH_VARARGS, NULL},
        {0},
    };
    return (entries || (entries = PyDict_New())) && PyModule_AddFunctions(module, methods) == 0;
}
