"""Programs that are written with the intrinsics of AVX2 and AVX-512, for `yardstick --programs`.

Each is built once for either. One that this processor cannot run is measured only as it compiles.
libdeflate has all its checksums in both builds, and takes the best that the processor has.
"""

from dataclasses import replace

from programs import CORPUS, FOLDERS, Program, Source, each, words

__all__ = ["FOLDERS", "PROGRAMS"]


def in_crate(name: str, crate: str, folder: str) -> Source:
    """C sources that are published in a folder of a Rust crate, which is given as NAME@=VERSION."""
    return Source(
        name,
        setup=(
            "cargo init --quiet --lib --vcs none --name sources",
            f"cargo add --quiet --no-default-features {crate}",
            "cargo vendor --quiet --respect-source-config",
            f"mv vendor/{crate.split('@')[0]}/{folder} c",
        ),
        needs=(("cargo", "cargo"),),
    )


XXHASH = Source("xxhash", "xxhash", "0.8.1")
BLAKE3 = in_crate("blake3", "blake3@=1.8.2", "c")
LIBDEFLATE = in_crate("libdeflate", "libdeflate-sys@=1.25.0", "libdeflate")  # Debian's has no path for AVX-512.

HASHING = Program(
    "xxhash",
    "XXH3 of 64 and 128 bits, at once and as a stream",
    sources=(XXHASH,),
    files=words("{xxhash}/xxhash.c {workloads}/xxhash_main.c"),
    flags=words("-I{xxhash}"),
    args=words("100000:60000 2000:1000000"),
    short_args=words("100000:300 2000:5000"),
)
TREE_HASHING = Program(
    "blake3",
    "BLAKE3 on many chunks at once, and on one",
    sources=(BLAKE3,),
    files=(
        *each("{blake3}/c/%s.c", "blake3 blake3_dispatch blake3_portable blake3_sse41 blake3_avx2"),
        "{workloads}/blake3_main.c",
    ),
    flags=words("-I{blake3}/c -DBLAKE3_NO_SSE2"),
    args=words("1000000:1500 1000:100000"),
    short_args=words("1000000:10 1000:1000"),
)
COMPRESSING = Program(
    "libdeflate",
    "libdeflate's match finders, decoder, Adler-32 and CRC-32",
    sources=(LIBDEFLATE, CORPUS),
    files=("{libdeflate}/c/lib/*.c", "{libdeflate}/c/lib/x86/*.c", "{workloads}/libdeflate_main.c"),
    flags=words("-I{libdeflate}/c"),
    args=words("{corpus}/mixed 20 0:4096 1:4096 6:4096 9:2048"),
    short_args=words("{corpus}/mixed 20 0:256 1:256 6:256 9:128"),
)


def with_avx2(program: Program, *flags: str) -> Program:
    return replace(
        program,
        name=f"{program.name}-avx2",
        flags=(*program.flags, "-march=haswell", *flags),
        processor_flags=words("avx2 bmi2 fma pclmulqdq"),
    )


def with_avx512(program: Program, *files: str) -> Program:
    return replace(
        program,
        name=f"{program.name}-512",
        files=(*program.files, *files),
        flags=(*program.flags, "-march=skylake-avx512"),
        processor_flags=words("avx512f avx512bw avx512cd avx512dq avx512vl"),
    )


PROGRAMS = (
    with_avx2(HASHING),
    with_avx2(TREE_HASHING, "-DBLAKE3_NO_AVX512"),
    with_avx2(COMPRESSING),
    with_avx512(HASHING),
    with_avx512(TREE_HASHING, "{blake3}/c/blake3_avx512.c"),
    with_avx512(COMPRESSING),
)
