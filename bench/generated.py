"""Large files from real generators, for `yardstick --programs generated.py`. Their C is compiled as it comes."""

from programs import CORPUS, FOLDERS, Program, Source, each, words

__all__ = ["FOLDERS", "PROGRAMS"]

WASM = Source(
    "wasm",
    "lz4",
    "1.9.4",
    inputs=("{workloads}/wasm_guest.c",),
    setup=(
        (
            "clang-14 --target=wasm32-wasi -O3 -mexec-model=reactor -fvisibility=default -Ilib -o guest.wasm"
            " wasm_guest.c lib/lz4*.c lib/xxhash.c -Wl,--export-dynamic,"
            + ",".join(each("--export=%s", "malloc regcomp regexec fnmatch qsort pow lgamma jn erf tan memmem"))
        ),
        "wasm2c --module-name=guest guest.wasm -o guest.c",
        "cp /usr/src/wasm2c/* .",
    ),
    needs=(("clang-14", "clang-14"), ("wasm-ld-14", "lld-14 wasi-libc libclang-rt-14-dev-wasm32"), ("wasm2c", "wabt")),
)
CYTHON = Source(
    "cython",
    inputs=("{workloads}/decimal_main.txt",),
    setup=(
        "cat /usr/lib/python3.11/_pydecimal.py decimal_main.txt > money.py",
        "cython3 -3 --embed money.py",
    ),
    needs=(("cython3", "cython3 python3-dev"),),
)
RE2C = Source(
    "re2c",
    inputs=("{workloads}/scanner.re", "{workloads}/keywords.py"),
    setup=("python3 keywords.py > keywords.re", "re2c --utf8 scanner.re -o scanner.c"),
    needs=(("re2c", "re2c"),),
)

PROGRAMS = (
    Program(
        "wasm2c",
        "LZ4 and parts of the C library, compiled to WebAssembly and back to C",
        sources=(WASM, CORPUS),
        files=words("{wasm}/guest.c {wasm}/wasm-rt-impl.c {workloads}/wasm_main.c"),
        flags=words("-I{wasm}"),
        args=words("{corpus}/mixed 8 1:4096 3:4096 9:2048 11:1024"),
        short_args=words("{corpus}/mixed 8 1:256 3:256 9:128 11:64"),
    ),
    Program(
        "cython",
        "Python's decimal module, compiled by Cython",
        sources=(CYTHON,),
        files=("{cython}/money.c",),
        flags=words("-I/usr/include/python3.11 -fwrapv -DNDEBUG"),
        libs=("-lpython3.11", "-lm"),
        args=("3000",),
        short_args=("100",),
    ),
    Program(
        "re2c",
        "a scanner in one function: Unicode identifiers, numbers, strings and 300 keywords",
        sources=(RE2C, CORPUS),
        files=("{re2c}/scanner.c",),
        flags=words("-I{workloads}"),
        args=words("{corpus}/text 100"),
        short_args=words("{corpus}/text 2"),
    ),
)
