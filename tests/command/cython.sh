# setuptools builds a Cython module when only CC is changed.
# needs: cython3
export CC=$WEFT
echo 'int twice(int x) { return 2 * x; }' >twice.c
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
readelf -p .comment squares.*.so >comment
has "weft " comment
