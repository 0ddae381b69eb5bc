// flags: -fms-extensions
#define BIG __attribute__((scalar_storage_order("big-endian")))
struct point { int x, y; };
struct twice { int x; struct point; }; // error: duplicate member 'x'
struct open { struct later; }; // error: unnamed field has incomplete type
struct BIG packet { int length; short data[2]; } packet;
int *member = &packet.length; // error: cannot take address of scalar with reverse storage order
short *element = &packet.data[1]; // error: cannot take address of scalar with reverse storage order
struct BIG { long n; } address = {(long)&packet}; // error: initializer element is not constant
struct BIG { long double n; } extended = {1}; // error: reverse storage order for 'long double' is not supported
struct __attribute__((scalar_storage_order("middle"))) odd { int n; }; // error: must be one of 'big-endian' or 'little-endian'
void late(int n) { struct __attribute__((ms_struct)) { char a[n]; int b : 1; } s; } // error: is not supported with 'ms_struct'
int variable __attribute__((warn_if_not_aligned(8))); // error: 'warn_if_not_aligned' may not be specified for 'variable'
struct bits { int b : 1 __attribute__((warn_if_not_aligned(8))); }; // error: 'warn_if_not_aligned' may not be specified for 'b'
