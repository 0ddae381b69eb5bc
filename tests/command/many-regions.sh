# A region is described with its own variables alone, so what a function with many of them costs is linear.
regions() {
    echo 'void use(int *); void f(int n) { int shared[n];'
    for i in $(seq "$1"); do
        printf '#pragma omp parallel\n{ int own%d = n; use(&own%d); use(shared); }\n' "$i" "$i"
    done
    echo '}'
}
regions 2000 >in.c
(ulimit -Sd 1000000 && quiet weft -g -fopenmp -c in.c)

regions 3 >in.c
quiet weft -g -fopenmp -c in.c
readelf --debug-dump=info in.o >described
test "$(grep -c 'DW_AT_name.* own2$' described)" = 1
test "$(grep -c 'DW_AT_name.* shared$' described)" = 4
