// flags: -fopenmp
int total;

void orphaned(int sum, int last, int *shared) {
#pragma omp for reduction(+ : sum) // error: reduction variable 'sum' is private in outer context
    for (int i = 0; i < 9; i++) sum += i;
#pragma omp for lastprivate(last) // error: lastprivate variable 'last' is private in outer context
    for (int i = 0; i < 9; i++) last = i;
#pragma omp for reduction(+ : total, shared[0 : 2])
    for (int i = 0; i < 9; i++) total += shared[i & 1]++;
#pragma omp single copyprivate(total) // error: copyprivate variable 'total' is not threadprivate or private
    total = 1;
}

void enclosed(int sum, int other) {
#pragma omp parallel private(sum)
    {
        int own;
#pragma omp for reduction(+ : sum) // error: reduction variable 'sum' is private in outer context
        for (int i = 0; i < 9; i++) sum += i;
#pragma omp for reduction(+ : other)
        for (int i = 0; i < 9; i++) other += i;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < 9; i++) sum += i;
#pragma omp single copyprivate(own)
        own = 1;
    }
#pragma omp target map(sum) firstprivate(sum) // error: 'sum' appears both in data and map clauses
    sum++;
#pragma omp teams distribute parallel for linear(sum) // error: may not be 'linear'
    for (int i = 0; i < 9; i++) sum++;
}

void sections(int *pointer) {
    int array[4];
#pragma omp parallel reduction(+ : pointer[0 : -1]) // error: negative length in array section
    ;
#pragma omp parallel reduction(+ : array[-1 : 2]) // error: negative low bound in array section
    ;
#pragma omp parallel reduction(+ : array[2 : 3]) // error: goes beyond the end of the array
    ;
#pragma omp parallel reduction(+ : array[2 : 2], pointer[-1 : 9])
    ;
}

#pragma omp declare simd // error: must be followed by the declaration of a single function
int first(int), second(int);
#pragma omp declare simd uniform(total) // error: 'total' is not a parameter
int misnamed(int x);
#pragma omp declare simd linear(x : step) // error: must be 'uniform'
int varying(int x, int step);
#pragma omp declare simd linear(x : total) // error: neither a constant nor a parameter
int unknown(int x);
#pragma omp declare simd uniform(x) linear(x) // error: appears more than once
int twice(int x);
__attribute__((simd("sometimes"))) int sometimes(int x); // error: must be 'inbranch' or 'notinbranch'

#pragma omp declare target // error: without '#pragma omp end declare target'
