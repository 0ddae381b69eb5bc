// Level 3 keeps the same member bounds, though it computes sizes at run time.
// flags: -D_FORTIFY_SOURCE=3 -w
#include "member_bounds.c"
