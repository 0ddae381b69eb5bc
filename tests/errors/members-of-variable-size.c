int length;
struct outside { char a[length]; }; // error: variably modified 'a' at file scope
void cast(int n) { union u { char a[n]; int i; }; (union u)1; } // error: a cast to a union of variable size is not supported
void initialized(int n) { struct { char a[n]; int i; } s = {.i = 1}; } // error: variable-sized object may not be initialized
void stored(int n) { static struct { char a[n]; } s; } // error: storage size of 's' isn't constant
