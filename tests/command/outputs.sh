# Outputs are whole or absent, and never destroy a source.
cp hello.c original
refuses "same as output" weft hello.c -o ./hello.c
ln hello.c other-name
refuses "same as output" weft -c hello.c -o other-name
refuses "same as output" weft -c hello.c -MD -MF hello.c
refuses "would overwrite the source" weft -o hello.c -x c original
echo 'int n;' >part.inc
echo '#include "part.inc"' >whole.c
refuses "same as output" weft -E whole.c -o part.inc
cmp hello.c original

refuses "No space left" sh -c '"$WEFT" -E hello.c >/dev/full'
refuses "absent/hello.o" weft -c hello.c -o absent/hello.o

mkdir small
echo 'char big[1 << 20] = {[(1 << 20) - 1] = 1};' >big.c
refuses "too large" sh -c 'trap "" XFSZ; ulimit -f 64; "$WEFT" -c big.c -o small/big.o'
! sh -c 'ulimit -f 64; "$WEFT" -c big.c -o small/big.o' 2>/dev/null || die "the file size limit was ignored"
rmdir small

mkfifo pipe
weft -S hello.c -o pipe &
grep -q main pipe
wait
[ -p pipe ]
ln -s target link
weft -c hello.c -o link
[ -L link ] && [ -s target ] || die "the link was replaced"

# A linker that is interrupted, along with its parent, after writing half of its output.
mkdir tools scratch
printf '#!/bin/sh\necho half >program; kill -TERM $PPID $$\n' >tools/ld
chmod +x tools/ld
status=0
TMPDIR=$PWD/scratch "$WEFT" -B tools hello.c -o program 2>/dev/null || status=$?
[ $status = 143 ] && [ ! -e program ] || die "the interrupt gave $status"
rmdir scratch
