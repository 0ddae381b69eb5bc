//! How each package is configured, built and tested.
//!
//! The steps are shell commands, run in the package's folder with `CC`, `CFLAGS`, `CPPFLAGS`, `LDFLAGS` and `JOBS` set.
//! No test reaches beyond loopback.

pub struct Recipe {
    pub name: &'static str,
    /// Debian's name for the source package.
    pub source: &'static str,
    /// Binary packages that must be installed.
    pub needs: &'static str,
    pub configure: &'static str,
    pub build: &'static str,
    pub check: &'static str,
    /// The files in which `configure` records what it found out about the compiler.
    pub findings: &'static str,
}

const AUTOCONF: Recipe = Recipe {
    name: "",
    source: "",
    needs: "",
    configure: "./configure",
    build: "make -j$JOBS",
    check: "make -j$JOBS check",
    findings: "config.h",
};

const CMAKE: Recipe = Recipe {
    needs: "cmake",
    configure: "CFLAGS=\"$CFLAGS $CPPFLAGS\" cmake -B build",
    build: "make -C build -j$JOBS",
    check: "ctest --test-dir build -j$JOBS --output-on-failure",
    ..AUTOCONF
};

/// Built when no package is named.
pub const USUAL: &[Recipe] = &[
    Recipe { name: "zlib", source: "zlib", check: "make test", findings: "zconf.h Makefile", ..AUTOCONF },
    Recipe { name: "cjson", source: "cjson", findings: "build/CMakeFiles/cjson.dir/flags.make", ..CMAKE },
    Recipe {
        name: "libpng",
        source: "libpng1.6",
        needs: "cmake zlib1g-dev",
        findings: "build/CMakeFiles/png.dir/flags.make",
        ..CMAKE
    },
    Recipe {
        name: "pcre2",
        source: "pcre2",
        configure: "./configure --enable-jit",
        findings: "src/config.h",
        ..AUTOCONF
    },
    Recipe { name: "xz", source: "xz-utils", ..AUTOCONF },
    Recipe { name: "zstd", source: "libzstd", configure: "", check: "make check", findings: "", ..AUTOCONF },
    Recipe {
        name: "sqlite",
        source: "sqlite3",
        needs: "tcl-dev zlib1g-dev",
        build: "make -j$JOBS all testfixture",
        check: "make tcltest",
        findings: "sqlite_cfg.h",
        ..AUTOCONF
    },
    Recipe {
        name: "redis",
        source: "redis",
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
        source: "git",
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
        source: "postgresql-15",
        needs: "bison flex libreadline-dev perl zlib1g-dev",
        check: "make check MAX_CONNECTIONS=$JOBS",
        findings: "src/include/pg_config.h src/Makefile.global",
        ..AUTOCONF
    },
    Recipe {
        name: "cpython",
        source: "python3.11",
        needs: "libffi-dev pkg-config zlib1g-dev",
        check: "./python -m test -j$JOBS $(printf 'test_%s ' \
                array ast bigaddrspace binascii builtin bytes call cmath codecs collections compile complex coroutines \
                ctypes datetime decimal deque descr dict exceptions float format fractions gc generators grammar \
                hashlib heapq int itertools json list long marshal math memoryview patma pickle pyexpat random range \
                re set sort struct sys_settrace time tuple types unicode unicodedata xml_etree_c zlib)",
        findings: "pyconfig.h Makefile",
        ..AUTOCONF
    },
    Recipe {
        name: "musl",
        source: "musl",
        // A C library is built without the fortified headers of another.
        configure: "CPPFLAGS= ./configure --prefix=$PWD/root --syslibdir=$PWD/root/lib --disable-wrapper",
        build: "make -j$JOBS install",
        check: concat!("cat > program.c <<'END'\n", include_str!("musl.c"), "END\n", include_str!("musl.sh")),
        findings: "config.mak",
        ..AUTOCONF
    },
];

/// Built only when named.
pub const FURTHER: &[Recipe] = &[
    Recipe {
        name: "libffi",
        source: "libffi",
        needs: "dejagnu",
        configure: "./configure --disable-docs --disable-builddir --disable-static",
        check: "make check RUNTESTFLAGS=\"CC_FOR_TARGET=$CC call.exp\"",
        findings: "fficonfig.h",
        ..AUTOCONF
    },
    Recipe {
        name: "libgc",
        source: "libgc",
        configure: "CFLAGS=\"$CFLAGS $CPPFLAGS\" cmake -B build -Dbuild_tests=ON",
        findings: "build/CMakeFiles/gc.dir/flags.make",
        ..CMAKE
    },
    Recipe {
        name: "busybox",
        source: "busybox",
        configure: "make HOSTCC=$CC CC=$CC defconfig",
        build: "make -j$JOBS HOSTCC=$CC CC=$CC",
        check: "cd testsuite && SKIP_KNOWN_BUGS=1 ./runtest bc bzcat diff expand grep od printf sed sha256sum sort tr",
        findings: "",
        ..AUTOCONF
    },
    Recipe {
        name: "libsodium",
        source: "libsodium",
        needs: "autoconf automake libtool",
        configure: "autoreconf -i && ./configure --disable-static",
        findings: "Makefile",
        ..AUTOCONF
    },
    Recipe {
        name: "ruby",
        source: "ruby3.1",
        needs: "bison",
        build: "make -j$JOBS miniruby",
        check: "./miniruby -Ilib basictest/test.rb",
        findings: ".ext/include/x86_64-linux/ruby/config.h",
        ..AUTOCONF
    },
];
