// Orders indices by a key, the same way with every C library.
#ifndef REFRACT_LAYOUT_SORT_H
#define REFRACT_LAYOUT_SORT_H

#include "base/vec.h"

typedef struct SortItem {
    uint64_t key;
    uint32_t index;
} SortItem;

typedef VEC(SortItem) SortItems;

// By rising key, then by rising index.
void sort_items(SortItems *items);

#endif
