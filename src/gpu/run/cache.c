#include "gpu/run/cache.h"

static wb_cached *push(wb_cached **list, wb_cached *entry) {
    entry->next = *list;
    return *list = entry;
}

static wb_cached *pop(wb_cached **link) {
    wb_cached *entry = *link;
    *link = entry->next;
    return entry;
}

static wb_cached *share(wb_cache *cache, const void *key, wb_cached *fresh) {
    wb_lock(&cache->lock);
    wb_cached *entry = cache->entries;
    while (entry && !cache->matches(entry, key))
        entry = entry->next;
    if (!entry && fresh)
        entry = push(&cache->entries, fresh);
    if (entry)
        entry->users++;
    wb_unlock(&cache->lock);
    return entry;
}

wb_cached *wb_cache_find(wb_cache *cache, const void *key) { return share(cache, key, NULL); }

wb_cached *wb_cache_add(wb_cache *cache, const void *key, wb_cached *fresh) {
    wb_cached *entry = share(cache, key, fresh);
    if (entry != fresh)
        cache->destroy(fresh);
    return entry;
}

/* Unlists the idle entries that are past the limits, and returns them as a list. */
static wb_cached *take_surplus(wb_cache *cache, size_t most, size_t most_bytes) {
    wb_cached *surplus = NULL;
    for (wb_cached **link = &cache->entries, *entry; (entry = *link);) {
        const bool idle = entry->users == 0;
        if (idle && (most == 0 || entry->bytes > most_bytes)) {
            push(&surplus, pop(link));
            continue;
        }
        most -= idle;
        most_bytes -= idle ? entry->bytes : 0;
        link = &entry->next;
    }
    return surplus;
}

static bool destroy_all(const wb_cache *cache, wb_cached *list) {
    const bool any = list != NULL;
    while (list)
        cache->destroy(pop(&list));
    return any;
}

void wb_cache_release(wb_cache *cache, wb_cached *entry) {
    wb_lock(&cache->lock);
    wb_cached *surplus = entry->users == 0 ? entry : NULL;
    if (entry->users > 0 && --entry->users == 0) {
        wb_cached **link = &cache->entries;
        while (*link != entry)
            link = &(*link)->next;
        push(&cache->entries, pop(link));
        surplus = take_surplus(cache, cache->most_idle, cache->most_idle_bytes);
    }
    wb_unlock(&cache->lock);
    destroy_all(cache, surplus);
}

bool wb_cache_drop_idle(wb_cache *cache) {
    wb_lock(&cache->lock);
    wb_cached *surplus = take_surplus(cache, 0, 0);
    wb_unlock(&cache->lock);
    return destroy_all(cache, surplus);
}
