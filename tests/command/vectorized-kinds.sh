# Each kind of loop is vectorized. `random/loops` checks what such loops compute.
kind() {
    flags=$1
    cat >in.c <<END
struct buffer { int length; unsigned char *bytes; };
struct { float a[1000], b[1000], c[1000]; } all;
int keys[1000];
long f(int *a, int *b, float *x, float *y, unsigned char *c, short *s, struct buffer *p, int n, int k) { $2 }
END
    weft $flags -S -fopt-info -fopt-info-missed --verify-each in.c 2>said
    has 'optimized: vectorized' said
    lacks 'not vectorized' said
}
each='for (int i = 0; i < n; i++)'
kind -O2 "$each x[i] = y[i - 1] + y[i + 1] + y[i - k] + y[i + k] + y[i - 100] + y[i + 100]; return 0;"
kind -O2 'for (int i = 0; i < p->length; i++) p->bytes[i] ^= k; return 0;'
kind -O2 'for (unsigned i = 0; i < (unsigned)n; i++) x[i + k] += y[i + 2 * k]; return 0;'
kind -O2 "$each x[i] = x[i] * 0.1 + s[i]; return 0;"
kind -O2 "$each s[i] |= (s[i] >= 65 && s[i] <= 90) << 5; return 0;"
kind -O2 "$each c[i] = c[i] * (k & 255) / 255; return 0;"
kind -O2 "$each a[i] = b[i] >> k; return 0;"
kind -O2 "$each a[i] = b[n - i] + i; return 0;"
kind -O2 "$each if (x[i] < y[i]) { y[i] = x[i]; a[i] = k; } return 0;"
kind -O2 "$each if (x[i] > 0) y[i] /= x[i]; else y[i] *= 3; return 0;"
kind -O2 "long sum = 0; $each if (x[i] < 1) sum += keys[i]; return sum;"
kind -O2 "$each s[i] = c[3 * i] + c[3 * i + 1] + c[3 * i + 2]; return 0;"
kind -O2 "$each { x[2 * i] = y[i]; x[2 * i + 1] = -y[i]; } return 0;"
kind -O2 "int last = 0; $each { int v = b[i]; a[i] = v - last; last = v; } return 0;"
kind -O2 "$each { all.a[i + 1] = all.b[i] * 3; all.c[i] = all.a[i] * 5; } return 0;"
kind -O2 "int sum = 0; $each *a = sum += b[i]; return 0;"
kind -O2 "int most = 0; $each if (a[i] > most) most = a[i]; return most;"
kind -O2 "int best = 0; $each if (x[i] < x[best]) best = i; return best;"
kind -O2 "int last = -1; $each if (x[i] < 0) last = i; return last;"
kind -O2 "float sum = 0; $each sum += x[i] / y[i]; return sum;"
kind -O2 "$each if (keys[i] == k) return i; return -1;"
kind -O3 "$each if (a[i] == k) return i; return -1;"
kind -O2 "int i = 0; while (i < 1000 && all.b[i] <= k) i++; return i;"
kind -O3 'int i = 0; while (c[i] != k && c[i] != 10) i++; return i;'
kind -O3 "$each x[i * k] += y[i]; return 0;"
kind '-O2 -mavx2' "$each a[i] <<= b[i]; return 0;"
kind '-O2 -ffast-math' "float sum = 0; $each sum += x[i] * y[i]; return sum;"

kind '-O2 -ffast-math' "float most = 0; $each most = most > x[i] ? most : x[i]; return most;"
has maxps in.s
kind -O2 "$each s[i] = a[i] < -32768 ? -32768 : a[i] > 32767 ? 32767 : a[i]; return 0;"
lacks pcmpgtd in.s

# Members that are treated alike need no shuffle, and the members of one variable no check.
kind -O2 "$each { x[2 * i] *= y[2 * i]; x[2 * i + 1] *= y[2 * i + 1]; } return 0;"
lacks shufps in.s
kind -O2 'for (int i = 0; i < 1000; i++) all.a[i] = all.b[i] * all.c[i]; return 0;'
lacks mulss in.s
