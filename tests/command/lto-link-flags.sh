# -fcf-protection on a link with -flto protects the code of units that were compiled without it.
echo 'int next(int x) { return x + 1; }' >next.c
weft -O2 -fPIC -flto -c next.c
describe() { weft -flto -shared -nostdlib next.o -o next.so "$@"; objdump -d next.so >facts; readelf -n next.so >>facts; }
describe
lacks endbr64 facts
lacks IBT facts
describe -fcf-protection
has endbr64 facts
has 'IBT, SHSTK' facts
