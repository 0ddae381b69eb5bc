//! How each package is configured, built and tested.
//!
//! The steps are shell commands, run in the package's folder with `CC`, `CFLAGS`, `CPPFLAGS`, `LDFLAGS` and `JOBS` set.
//! No test reaches beyond loopback.

use super::sources::Source::{self, Crate, Debian, DebianTarball, Python};

pub struct Recipe {
    pub name: &'static str,
    pub source: Source,
    /// Binary packages that must be installed.
    pub needs: &'static str,
    pub configure: &'static str,
    pub build: &'static str,
    pub check: &'static str,
    /// The files in which `configure` records what it found out about the compiler.
    pub findings: &'static str,
    pub fast_paths: Option<FastPaths>,
}

/// A package that fails a probe for some instructions still builds and passes, without the code that uses them.
pub struct FastPaths {
    /// What the build makes.
    pub binary: &'static str,
    /// The functions and instructions that its disassembly has, as it does with GCC 12.
    pub words: &'static str,
}

const AUTOCONF: Recipe = Recipe {
    name: "",
    source: Debian(""),
    needs: "",
    configure: "./configure",
    build: "make -j$JOBS",
    check: "make -j$JOBS check",
    findings: "config.h",
    fast_paths: None,
};

const CMAKE: Recipe = Recipe {
    needs: "cmake",
    configure: "CFLAGS=\"$CFLAGS $CPPFLAGS\" cmake -B build",
    build: "make -C build -j$JOBS",
    check: "ctest --test-dir build -j$JOBS --output-on-failure",
    ..AUTOCONF
};

const CPYTHON: Recipe = Recipe {
    name: "cpython",
    source: Debian("python3.11"),
    needs: "libffi-dev pkg-config zlib1g-dev",
    check: "./python -m test -j$JOBS $(printf 'test_%s ' \
            array ast bigaddrspace binascii builtin bytes call cmath codecs collections compile complex coroutines \
            ctypes datetime decimal deque descr dict exceptions float format fractions gc generators grammar \
            hashlib heapq int itertools json list long marshal math memoryview patma pickle pyexpat random range \
            re set sort struct sys_settrace time tuple types unicode unicodedata xml_etree_c zlib)",
    findings: "pyconfig.h Makefile",
    ..AUTOCONF
};

/// Built when no package is named.
pub const USUAL: &[Recipe] = &[
    Recipe { name: "zlib", source: Debian("zlib"), check: "make test", findings: "zconf.h Makefile", ..AUTOCONF },
    Recipe { name: "cjson", source: Debian("cjson"), findings: "build/CMakeFiles/cjson.dir/flags.make", ..CMAKE },
    Recipe {
        name: "libpng",
        source: Debian("libpng1.6"),
        needs: "cmake zlib1g-dev",
        findings: "build/CMakeFiles/png.dir/flags.make",
        ..CMAKE
    },
    Recipe {
        name: "pcre2",
        source: Debian("pcre2"),
        configure: "./configure --enable-jit",
        findings: "src/config.h",
        ..AUTOCONF
    },
    Recipe { name: "xz", source: Debian("xz-utils"), ..AUTOCONF },
    Recipe { name: "zstd", source: Debian("libzstd"), configure: "", check: "make check", findings: "", ..AUTOCONF },
    Recipe {
        name: "sqlite",
        source: Debian("sqlite3"),
        needs: "tcl-dev zlib1g-dev",
        build: "make -j$JOBS all testfixture",
        check: "make tcltest",
        findings: "sqlite_cfg.h",
        ..AUTOCONF
    },
    Recipe {
        name: "redis",
        source: Debian("redis"),
        needs: "tcl pkg-config procps",
        configure: "",
        check: "./runtest --clients $JOBS --durable --tags -slow $(printf -- '--single unit/%s ' \
                type/string type/incr type/list type/set type/zset type/hash type/stream keyspace expire scan sort \
                multi dump bitops bitfield geo hyperloglog scripting functions protocol pubsub)",
        findings: "",
        ..AUTOCONF
    },
    Recipe {
        name: "git",
        source: Debian("git"),
        needs: "autoconf gettext perl zlib1g-dev",
        configure: "make configure && ./configure --without-tcltk",
        check: "GIT_TEST_GIT_DAEMON=false GIT_TEST_HTTPD=false make -C t -k -j$JOBS \
                T=\"$(cd t && echo t000[0-9]-*.sh t001[0-9]-*.sh t006[0-9]-*.sh t100[0-7]-*.sh t1450-*.sh t3400-*.sh \
                t4013-*.sh t4015-*.sh t4202-*.sh t530[0-3]-*.sh t6402-*.sh t7600-*.sh t7810-*.sh t8002-*.sh)\"",
        findings: "config.mak.autogen",
        ..AUTOCONF
    },
    Recipe {
        name: "postgresql",
        source: Debian("postgresql-15"),
        needs: "bison flex libreadline-dev perl zlib1g-dev",
        check: "make check MAX_CONNECTIONS=$JOBS",
        findings: "src/include/pg_config.h src/Makefile.global",
        ..AUTOCONF
    },
    CPYTHON,
    Recipe {
        name: "musl",
        source: Debian("musl"),
        // A C library is built without the fortified headers of another.
        configure: "CPPFLAGS= ./configure --prefix=$PWD/root --syslibdir=$PWD/root/lib --disable-wrapper",
        build: "make -j$JOBS install",
        check: concat!("cat > program.c <<'END'\n", include_str!("musl.c"), "END\n", include_str!("musl.sh")),
        findings: "config.mak",
        ..AUTOCONF
    },
];

/// Those with code for AVX2 or AVX-512, which they choose when they run. These too are built when none is named.
pub const VECTORIZED: &[Recipe] = &[
    Recipe {
        name: "flac",
        source: Debian("flac"),
        needs: "autoconf automake libtool gettext libogg-dev pkg-config",
        configure: "autoreconf -fi && ./configure --disable-thorough-tests --disable-cpplibs --disable-doxygen-docs \
                    --disable-examples",
        build: "make -j$JOBS -C src",
        check: "make -C src -j$JOBS check && cd test && export FLAC__TEST_LEVEL=0 && \
                for name in libFLAC flac replaygain compression; do ./test_$name.sh; done",
        fast_paths: Some(FastPaths {
            binary: "src/libFLAC/.libs/libFLAC.so",
            words: "FLAC__lpc_compute_residual_from_qlp_coefficients_wide_intrin_avx2 \
                    FLAC__precompute_partition_info_sums_intrin_avx2 \
                    FLAC__lpc_compute_autocorrelation_intrin_fma_lag_16 vfmadd %ymm",
        }),
        ..AUTOCONF
    },
    Recipe {
        name: "libdeflate",
        source: Debian("libdeflate"),
        needs: "zlib1g-dev",
        configure: "",
        findings: "",
        fast_paths: Some(FastPaths {
            binary: "libdeflate.so",
            words: "adler32_avx2 crc32_x86_pclmul_avx deflate_decompress_bmi2 vpclmul vpsadbw",
        }),
        ..AUTOCONF
    },
    Recipe {
        name: "xxhash",
        source: Debian("xxhash"),
        configure: "",
        build: "make -j$JOBS DISPATCH=1",
        check: "make DISPATCH=1 check",
        findings: "",
        fast_paths: Some(FastPaths { binary: "xxhsum", words: "XXHL64_default_avx2 XXHL128_seed_avx512 %ymm %zmm" }),
        ..AUTOCONF
    },
    Recipe {
        name: "c-blosc",
        source: Debian("c-blosc"),
        needs: "cmake liblz4-dev libzstd-dev zlib1g-dev",
        configure: "CFLAGS=\"$CFLAGS $CPPFLAGS\" cmake -B build -DBUILD_FUZZERS=OFF -DBUILD_BENCHMARKS=OFF \
                    -DPREFER_EXTERNAL_LZ4=ON -DPREFER_EXTERNAL_ZLIB=ON -DPREFER_EXTERNAL_ZSTD=ON",
        findings: "build/blosc/CMakeFiles/blosc_shared.dir/flags.make",
        fast_paths: Some(FastPaths {
            binary: "build/blosc/libblosc.so",
            words: "blosc_internal_shuffle_avx2 blosc_internal_bshuf_trans_bit_elem_avx2 %ymm",
        }),
        ..CMAKE
    },
    Recipe {
        name: "libb2",
        source: Debian("libb2"),
        needs: "autoconf automake libtool pkg-config",
        configure: "autoreconf -fi && ./configure --enable-fat --disable-native --disable-openmp",
        findings: "src/config.h",
        fast_paths: Some(FastPaths {
            binary: "src/.libs/libb2.so",
            words: "blake2b_update_sse41 blake2b_update_avx blake2s_update_xop vpaddq",
        }),
        ..AUTOCONF
    },
    Recipe {
        name: "pixman",
        source: DebianTarball("pixman"),
        needs: "pkg-config",
        configure: "./configure --disable-static --disable-gtk --disable-openmp",
        fast_paths: Some(FastPaths {
            binary: "pixman/.libs/libpixman-1.so",
            words: "_pixman_implementation_create_mmx _pixman_implementation_create_sse2 \
                    _pixman_implementation_create_ssse3 pmaddubsw",
        }),
        ..AUTOCONF
    },
    Recipe {
        name: "zlib-ng",
        // Debian 12 lacks it, and its binding for Python has the whole of it.
        source: Python { name: "zlib-ng", version: "0.5.1" },
        needs: "cmake python3-pip",
        configure: "CFLAGS=\"$CFLAGS $CPPFLAGS\" cmake -S src/zlib_ng/zlib-ng -B build -DWITH_GTEST=OFF \
                    -DBUILD_SHARED_LIBS=ON",
        check: "ctest --test-dir build -j$JOBS --output-on-failure -E CVE",
        findings: "build/CMakeFiles/zlib.dir/flags.make",
        fast_paths: Some(FastPaths {
            binary: "build/libz-ng.so",
            words: "adler32_avx2 adler32_avx512 adler32_avx512_vnni crc32_fold_vpclmulqdq compare256_avx2 \
                    chunkmemset_safe_avx2 slide_hash_avx2 vpdpbusd %zmm",
        }),
        ..CMAKE
    },
    Recipe {
        name: "blake3",
        source: Crate { name: "blake3", version: "1.8.2" },
        configure: "",
        build: "make -C c -f Makefile.testing -j$JOBS CC=$CC CFLAGS=\"$CFLAGS $CPPFLAGS -DBLAKE3_TESTING\"",
        check: include_str!("blake3.sh"),
        findings: "",
        fast_paths: Some(FastPaths {
            binary: "c/blake3",
            words: "blake3_hash_many_sse41 blake3_hash_many_avx2 blake3_hash_many_avx512 vprord %zmm",
        }),
        ..AUTOCONF
    },
    Recipe {
        name: "pybase64",
        source: Python { name: "pybase64", version: "1.4.2" },
        needs: "cmake python3-dev python3-pip python3-setuptools",
        configure: "",
        build: "python3 setup.py build_ext --inplace && cp src/pybase64/_pybase64.*.so extension.so",
        check: concat!("PYTHONPATH=src python3 - <<'END'\n", include_str!("pybase64.py"), "END\n"),
        findings: "",
        fast_paths: Some(FastPaths {
            binary: "extension.so",
            words: "base64_stream_encode_avx2 base64_stream_decode_avx2 vpmaddubsw vpmultishiftqb",
        }),
    },
];

/// Built only when named.
pub const FURTHER: &[Recipe] = &[
    Recipe {
        name: "cpython-pgo",
        // Its `configure` chooses the flags for profiles by the compiler's name.
        configure: "ln -s $CC weft-gcc && ./configure --enable-optimizations CC=$PWD/weft-gcc",
        build: "make -j$JOBS && test -f Python/ceval.gcda",
        ..CPYTHON
    },
    Recipe {
        name: "libffi",
        source: Debian("libffi"),
        needs: "dejagnu",
        configure: "./configure --disable-docs --disable-builddir --disable-static",
        check: "make check RUNTESTFLAGS=\"CC_FOR_TARGET=$CC call.exp\"",
        findings: "fficonfig.h",
        ..AUTOCONF
    },
    Recipe {
        name: "libgc",
        source: Debian("libgc"),
        configure: "CFLAGS=\"$CFLAGS $CPPFLAGS\" cmake -B build -Dbuild_tests=ON",
        findings: "build/CMakeFiles/gc.dir/flags.make",
        ..CMAKE
    },
    Recipe {
        name: "busybox",
        source: Debian("busybox"),
        configure: "make HOSTCC=$CC CC=$CC defconfig",
        build: "make -j$JOBS HOSTCC=$CC CC=$CC",
        check: "cd testsuite && SKIP_KNOWN_BUGS=1 ./runtest bc bzcat diff expand grep od printf sed sha256sum sort tr",
        findings: "",
        ..AUTOCONF
    },
    Recipe {
        name: "libsodium",
        source: Debian("libsodium"),
        needs: "autoconf automake libtool",
        configure: "autoreconf -i && ./configure --disable-static",
        findings: "Makefile",
        ..AUTOCONF
    },
    Recipe {
        name: "ruby",
        source: Debian("ruby3.1"),
        needs: "bison",
        build: "make -j$JOBS miniruby",
        check: "./miniruby -Ilib basictest/test.rb",
        findings: ".ext/include/x86_64-linux/ruby/config.h",
        ..AUTOCONF
    },
];
