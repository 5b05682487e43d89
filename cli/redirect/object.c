/* An auditor runs under the dynamic linker's lock, before the object is relocated, so it cannot ask
 * dlsym. The tables are those of the System V ABI, and GNU's hash table. */
#include "object.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct gnu_hash {
    uint32_t bucket_count, first_symbol, bloom_words, bloom_shift;
    ElfW(Addr) bloom[]; /* then the buckets, then a hash for each symbol from the first */
} gnu_hash;

/* glibc turns these offsets into addresses, except where the dynamic section is read-only. */
static void *table(object o, int tag) {
    for (const ElfW(Dyn) *entry = o->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag) {
            const ElfW(Addr) at = entry->d_un.d_ptr;
            return (void *)(at < o->l_addr ? at + o->l_addr : at); // NOLINT(*-no-int-to-ptr)
        }
    return NULL;
}

const char *object_needs(object o, bool (*test)(const char *name)) {
    const char *names = table(o, DT_STRTAB);
    for (const ElfW(Dyn) *entry = o->l_ld; names && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && test(names + entry->d_un.d_val))
            return names + entry->d_un.d_val;
    return NULL;
}

static bool is_among(object o, uint32_t first, uint32_t end, bool defined, const char *name,
                     size_t length) {
    const ElfW(Sym) *symbols = table(o, DT_SYMTAB);
    const char *names = table(o, DT_STRTAB);
    for (uint32_t i = first; symbols && names && i < end; i++)
        if ((symbols[i].st_shndx != SHN_UNDEF) == defined &&
            strncmp(names + symbols[i].st_name, name, length) == 0)
            return true;
    return false;
}

/* The symbols that GNU's table leaves out, which are all if there is none. */
static uint32_t unhashed(object o) {
    const gnu_hash *gnu = table(o, DT_GNU_HASH);
    const uint32_t *old = table(o, DT_HASH);
    return gnu ? gnu->first_symbol : old ? old[1] : 0;
}

bool object_defines(object o, const char *symbol) {
    const gnu_hash *gnu = table(o, DT_GNU_HASH);
    if (!gnu || gnu->bucket_count == 0)
        return is_among(o, 1, unhashed(o), true, symbol, SIZE_MAX);
    uint32_t hash = 5381;
    for (const char *c = symbol; *c; c++)
        hash = 33 * hash + (unsigned char)*c;
    const uint32_t *buckets = (const uint32_t *)(gnu->bloom + gnu->bloom_words);
    const uint32_t first = buckets[hash % gnu->bucket_count];
    if (first == 0)
        return false;
    uint32_t last = first;
    while (!(buckets[gnu->bucket_count + last - gnu->first_symbol] & 1))
        last++;
    return is_among(o, first, last + 1, true, symbol, SIZE_MAX);
}

bool object_imports(object o, const char *prefix) {
    return is_among(o, 1, unhashed(o), false, prefix, strlen(prefix));
}

/* Every search asks the Bloom filter first, and an empty one says no. */
void object_hide(object o) {
    gnu_hash *gnu = table(o, DT_GNU_HASH);
    if (!gnu)
        return;
    char *page = (char *)gnu - (uintptr_t)gnu % (uintptr_t)getpagesize();
    const size_t bytes = (size_t)((char *)(gnu->bloom + gnu->bloom_words) - page);
    if (mprotect(page, bytes, PROT_READ | PROT_WRITE) == 0) {
        memset(gnu->bloom, 0, gnu->bloom_words * sizeof *gnu->bloom);
        mprotect(page, bytes, PROT_READ);
    }
}
