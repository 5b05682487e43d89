/* The path by which newer programs include hipfftXt.h. */
#include "../hipfftXt.h"
