// flags: -Warray-parameter -Wvla-parameter
// warnings
void same(int a[4]);
void same(int a[4]);
void same(int a[static 4]);
void same(int a[5]); // warn: array-parameter
void same(int a[]); // warn: array-parameter
void same(int *a); // warn: array-parameter
void pointer(int *a);
void pointer(int a[]);
void pointer(int a[2]); // warn: array-parameter
void old();
void old(int a[2]);
void varying(int n, int m, int a[n]);
void varying(int m, int n, int a[m]);
void varying(int n, int m, int a[m]); // warn: vla-parameter
void varying(int n, int m, int *a); // warn: vla-parameter
void varying(int n, int m, int a[]); // warn: vla-parameter
void varying(int n, int m, int a[3]); // warn: vla-parameter
void late(int n, int *a);
void late(int n, int a[n]) {} // warn: vla-parameter
void first(void), second(int a[2]);
void second(int a[2]);
