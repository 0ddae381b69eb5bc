# What GCC computes in place links without the mathematical library, and what it calls stays a call.

# program TYPE EXPRESSION ANSWER: with x at -2.5, n at 3 and z at 3 + 4i.
program() {
    cat >>in.c <<END
    { volatile $1 x = -2.5; volatile int n = 3; volatile $1 _Complex z = 3 + 4 * I; if (($2) != ($3)) return 1; }
END
}
# each NAME ARGUMENTS ANSWER: the function for all three types.
each() { program float "$1f($2)" "$3"; program double "$1($2)" "$3"; program "long double" "$1l($2)" "$3"; }
begin() { printf '#include <complex.h>\n#include <math.h>\nint main(void) {\n' >in.c; }
links() { weft in.c "$@" -o in; ./in; }
needs_library() { refuses "undefined reference" weft in.c "$@"; weft in.c "$@" -lm -o in; ./in; }
end() { echo '}' >>in.c; }

begin; each floor x -3; each ceil x -2; each trunc x -2; each rint x -2; end
for flags in -O1 "-Og -g" "-O2 -frounding-math" "-O2 -msse4.1" "-O2 -flto" "-O2 -fPIC -fexceptions" -Ofast; do
    links $flags
done
for flags in -O0 -Os "-O2 -fno-builtin"; do
    needs_library $flags
done

begin; each rint x -2; end
links -Os

begin; each floor n 3; each ceil n 3; each round n 3; each nearbyint n 3; end
links -O0

begin; each round x -3; end
links -O2 -fno-trapping-math
needs_library -O2

begin; each lrint x -2; each llrint x -2; end
links -O2 -fno-math-errno
needs_library -O2

begin; each lround x -3; each llround x -3; each cabs z 5; each cproj z z; each fmin "x, n" x; end
links -O2 -ffast-math
needs_library -O2

begin; each pow "x, 2" 6.25; each pow "x, 1" x; each pow "x, 0" 1; end
links -O1

begin; each pow "x, 3" -15.625; end
needs_library -O2
