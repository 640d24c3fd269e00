// Orders indices by a key.
#include "layout/sort.h"

#include <stdlib.h>

static int compare_items(const void *left, const void *right)
{
    const SortItem *a = left;
    const SortItem *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void sort_items(SortItems *items)
{
    if (items->count > 1)
        qsort(items->items, items->count, sizeof(SortItem), compare_items);
}
