/* The path by which newer programs include hipfft.h. */
#include "../hipfft.h"
