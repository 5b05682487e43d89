#include "gpu/algorithms/list.h"

#define ADDRESS(name) &(name),

const wb_algorithm *const wb_algorithms[] = {WB_ALGORITHMS(ADDRESS) NULL};
