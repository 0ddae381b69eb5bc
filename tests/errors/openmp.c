// flags: -fopenmp
#pragma omp requires unified_address // error: '#pragma omp requires' is not supported
#pragma omp declare variant(other) match(construct = {parallel}) // error: '#pragma omp declare variant' is not supported
#pragma omp barrier // error: may only be used inside a function

int global;

void clauses(int x, const int constant) {
#pragma omp parallel allocate(x) // error: the OpenMP clause 'allocate' is not supported
    ;
#pragma omp parallel nowait // error: 'nowait' is not valid for '#pragma omp parallel'
    ;
#pragma omp parallel reduction(task, + : x) // error: 'task' in the OpenMP clause 'reduction' is not supported
    ;
#pragma omp parallel private(x) shared(x) // error: appears more than once
    ;
#pragma omp parallel private(constant) // error: is 'const'
    ;
#pragma omp parallel copyin(global) // error: must be 'threadprivate'
    ;
#pragma omp parallel default(none)
    {
        x++; // error: 'x' not specified in enclosing 'parallel'
        global++; // error: 'global' not specified in enclosing 'parallel'
        (void)(sizeof x + constant);
    }
}

void jumps(int x) {
    goto inside; // error: invalid branch
#pragma omp parallel
    {
    inside:
        if (x) goto outside; // error: invalid branch
        return; // error: invalid exit
    }
outside:
#pragma omp for
    for (int i = 0; i < x; i++) {
        if (i) break; // error: invalid exit
#pragma omp barrier // error: may not be closely nested inside a 'for' region
    }
}

void forms(int x) {
#pragma omp atomic
    x = global + 1; // error: invalid form
#pragma omp for
    for (int i = 1; i < x; i *= 2) {} // error: invalid increment expression
#pragma omp for collapse(2)
    for (int i = 0; i < x; i++)
        for (int j = 0; j < i; j++) {} // error: non-rectangular loop nest is not supported
}

void arguments(int count, ...) {
    __builtin_va_list list;
#pragma omp parallel
    __builtin_va_start(list, count); // error: 'va_start' used in an OpenMP region
}
