# Build systems take Weft for GCC when only CC is changed. Each part runs where its tool is installed.
export CC=$WEFT
made_by_weft() { readelf -p .comment "$1" >comment; has "weft " comment; }
echo 'int twice(int x) { return 2 * x; }' >twice.c
echo 'int twice(int); int main(void) { return twice(21) != 42; }' >main.c

if command -v meson && command -v ninja; then
    cat >meson.build <<'END'
project('twice', 'c', default_options: ['warning_level=3', 'werror=true', 'buildtype=debugoptimized', 'b_lto=true'])
cc = meson.get_compiler('c')
assert(cc.get_id() == 'gcc' and cc.sizeof('long') == 8 and cc.has_function('strlen') and not cc.has_function('absent'))
assert(cc.has_argument('-Wshadow') and not cc.has_argument('-Wcomma') and not cc.has_argument('-Wno-comma'))
twice = both_libraries('twice', 'twice.c', dependencies: [dependency('threads'), cc.find_library('m')])
executable('main', 'main.c', link_with: twice)
END
    meson setup meson
    ninja -C meson
    meson/main
    made_by_weft meson/libtwice.so
fi

if /usr/bin/python3 -c 'import Cython, setuptools'; then
    cat >squares.pyx <<'END'
cdef extern int twice(int)
def total(int count):
    cdef long i, result = 0
    for i in range(count):
        result += i * i
    return {'twice': twice(result)}
END
    cat >setup.py <<'END'
from Cython.Build import cythonize
from setuptools import Extension, setup
setup(ext_modules=cythonize(Extension('squares', ['squares.pyx', 'twice.c']), language_level=3))
END
    /usr/bin/python3 setup.py build_ext --inplace
    prints "{'twice': 570}" /usr/bin/python3 -c 'import squares; print(squares.total(10))'
    made_by_weft squares.*.so
fi
