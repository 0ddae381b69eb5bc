# OpenMP's flags, its preprocessing, cancellation, and objects of GCC in the same program.
echo 'value _OPENMP' > macro.c
weft -E -P -fopenmp macro.c | grep -qx 'value 201511'
weft -E -P -fopenmp-simd macro.c | grep -qx 'value _OPENMP'

cat > main.c <<'END'
#include <omp.h>
#include <stdio.h>
#define THREADS 3
int count, own;
#pragma omp threadprivate(own)
void add(omp_nest_lock_t *lock);
int main(void) {
    omp_nest_lock_t lock;
    int passed = 0;
    omp_init_nest_lock(&lock);
#pragma omp parallel num_threads(THREADS)
    {
        own = 1;
        add(&lock);
        for (int i = 0; i < 1000; i++) {
#pragma omp critical(sum)
            count++;
        }
#pragma omp barrier
#pragma omp cancel parallel if (omp_get_thread_num() == 0)
#pragma omp barrier
#pragma omp atomic
        passed++;
    }
    printf("%d %d\n", count, passed);
}
END
cat > add.c <<'END'
#include <omp.h>
extern int count, own;
#pragma omp threadprivate(own)
void add(omp_nest_lock_t *lock) {
    omp_set_nest_lock(lock);
    omp_unset_nest_lock(lock);
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < 1000; i++) {
#pragma omp critical(sum)
        count += own;
    }
}
END
gcc -O2 -fopenmp -c add.c
weft -fopenmp -E main.c -o main.i
grep -q 'num_threads(3)' main.i
for flags in -O0 '-O2 -g' '-O2 -flto'; do
    weft $flags -fopenmp main.i add.o -o mixed
    test "$(./mixed)" = '4000 3'
    test "$(OMP_CANCELLATION=true ./mixed)" = '4000 0'
done
weft -O2 -fopenmp -S main.c
weft -fopenmp main.s add.o -o assembled
test "$(./assembled)" = '4000 3'

# Only `simd` lets a sum of floats be regrouped, and it needs no library.
cat > sum.c <<'END'
float sum(const float *terms, int count) {
    float total = 0;
#pragma omp parallel for simd reduction(+ : total)
    for (int i = 0; i < count; i++) total += terms[i];
    return total;
}
END
weft -O2 -fopenmp-simd -S sum.c
grep -q addps sum.s
test "$(grep -c omp_ sum.s)" = 0
sed 's/ simd//' sum.c > ordered.c
weft -O2 -fopenmp -S ordered.c
test "$(grep -c addps ordered.s)" = 0

# What a region only reads of its surroundings does not keep its loop from being vectorized.
cat > scale.c <<'END'
void scale(int *numbers, int count, int addend) {
#pragma omp parallel for
    for (int i = 0; i < count; i++) numbers[i] += addend;
}
END
weft -O2 -fopenmp -S scale.c
grep -q paddd scale.s

# A gather from what the stores might overlap needs the promise, which a short `safelen` does not make.
cat > gather.c <<'END'
void gather(float *results, const float *table, const int *keys, int count) {
#pragma omp simd CLAUSE
    for (int i = 0; i < count; i++) results[i] = (table[keys[i]] * 3 + 1) / (table[keys[i]] + 2);
}
END
weft -O2 -fopenmp-simd -DCLAUSE= -S gather.c
grep -q divps gather.s
weft -O2 -fopenmp-simd '-DCLAUSE=safelen(2)' -S gather.c
test "$(grep -c divps gather.s)" = 0
