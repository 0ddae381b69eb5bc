# The default flags of five distributions build a library and a hardened program as they are.
cat >library.c <<'END'
#include <string.h>
_Thread_local int calls;
int measure(const char *text) { char copy[16]; strcpy(copy, text); calls++; return strlen(copy); }
END
cat >main.c <<'END'
#include <stdio.h>
extern _Thread_local int calls;
int measure(const char *);
int main(int argc, char **argv) { int length = measure(argv[argc - 1]); printf("%d %d\n", length, calls); }
END
# builds CFLAGS LDFLAGS
builds() {
    quiet weft $1 -fPIC -c library.c
    quiet weft $1 $2 -shared library.o -o libmeasure.so
    quiet weft $1 -c main.c
    quiet weft $1 $2 main.o -L. -lmeasure -Wl,-rpath,"$PWD" -o program
    prints '3 1' ./program abc
    readelf -hld program >headers
    has 'Position-Independent' headers
    has GNU_RELRO headers
    nm -D libmeasure.so | grep -q __stack_chk_fail
}
frames='-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer'
format='-Wformat -Werror=format-security'

# Debian, with dpkg's spec files for PIE.
printf '*self_spec:\n+ %%{!r:%%{!fpic:%%{!fPIC:%%{!no-pie:-fPIE}}}}\n' >pie-compile.specs
printf '*self_spec:\n+ %%{!static:%%{!shared:%%{!r:-fPIE -pie}}}\n' >pie-link.specs
debian="-Wdate-time -D_FORTIFY_SOURCE=2 -g -O2 -Werror=implicit-function-declaration -ffile-prefix-map=$PWD=.
    -fstack-protector-strong -fstack-clash-protection $format -fcf-protection"
builds "$debian -specs=pie-compile.specs" '-Wl,-z,relro -Wl,-z,now -specs=pie-link.specs'

# Ubuntu.
builds "$debian -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3 $frames -flto=auto -ffat-lto-objects -fdebug-prefix-map=$PWD=/usr/src/p" \
    '-Wl,-Bsymbolic-functions -flto=auto -ffat-lto-objects -Wl,-z,relro'

# Arch.
builds "-march=x86-64 -mtune=generic -O2 -pipe -fno-plt -fexceptions -Wp,-D_FORTIFY_SOURCE=3 $format
    -fstack-clash-protection -fcf-protection $frames -g -flto=auto -fstack-protector-strong" \
    '-Wl,-O1 -Wl,--sort-common -Wl,--as-needed -Wl,-z,relro -Wl,-z,now -Wl,-z,pack-relative-relocs -flto=auto'

# Alpine, whose GCC protects the stack unasked.
builds "-Os -fstack-clash-protection $format -fno-plt -fstack-protector-strong" \
    '-Wl,--as-needed,-O1,--sort-common -Wl,-z,pack-relative-relocs'

# Fedora.
printf '*cc1_options:\n+ %%{!r:%%{!fpic:%%{!fPIC:-fPIE}}}\n\n*cpp_options:\n+ %%{!r:%%{!fpic:%%{!fPIC:-fPIE}}}\n' >hardened-cc1
printf '*self_spec:\n+ %%{!static:%%{!shared:%%{!r:-pie}}}\n\n*link:\n+ -z now\n' >hardened-ld
printf '*cc1_options:\n+ %%{!-fno-use-annobin:%%{!iplugindir*:%%:find-plugindir()} -fplugin=annobin}\n' >annobin-cc1
cat >package-notes <<'END'
*link:
+ --package-metadata={\"type\":\"rpm\",\"name\":\"%:getenv(RPM_PACKAGE_NAME \",\"version\":\"%:getenv(RPM_PACKAGE_VERSION \"}))
END
export RPM_PACKAGE_NAME=measure RPM_PACKAGE_VERSION=1.2
builds "-O2 -flto=auto -ffat-lto-objects -fexceptions -g -grecord-gcc-switches -pipe -Wall -Werror=format-security
    -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -Wp,-D_GLIBCXX_ASSERTIONS -specs=hardened-cc1 -fstack-protector-strong
    -specs=annobin-cc1 -m64 -march=x86-64 -mtune=generic -fasynchronous-unwind-tables -fstack-clash-protection
    -fcf-protection -mtls-dialect=gnu2 $frames" \
    '-Wl,-z,relro -Wl,--as-needed -Wl,-z,pack-relative-relocs -specs=hardened-ld -specs=annobin-cc1 -Wl,--build-id=sha1
    -specs=package-notes'
has BIND_NOW headers
has '{"type":"rpm","name":"measure","version":"1.2"}' program
