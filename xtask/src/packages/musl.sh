# musl has no suite, so one program is linked with it in both ways and run.
$CC -O2 -fno-builtin -nostdinc -isystem root/include -c program.c
start="root/lib/Scrt1.o root/lib/crti.o"
rest="program.o -Lroot/lib -lc $($CC -print-libgcc-file-name) root/lib/crtn.o"
$CC -nostdlib -static $start $rest -o static
$CC -nostdlib $start $rest -Wl,-dynamic-linker,"$PWD/root/lib/libc.so" -o dynamic
./static
./dynamic
