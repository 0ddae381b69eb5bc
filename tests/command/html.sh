cat >pick.c <<'END'
void report(const char *);
static int shift(int n) { return n + 31; }
int pick(int n, const int *table) {
    int bad = 0;
    if (n < 0 || n > 57) {
        report("</script><img src=x onerror=alert(1)><!-- /* data */");
        bad = 1;
    }
    if (bad)
        return -1;
    return table[0] ^ shift(n);
}
END
# Alone, it makes only the page, which names no other file.
quiet weft -O1 --html=pick pick.c
prints "hello.c pick.c pick.html" echo *
lacks '<img' pick.html
lacks 'href=' pick.html
lacks '@import' pick.html
weft -O1 --html=pick pick.c -o again.html
cmp pick.html again.html
weft -O1 --html=pick pick.c -o - | cmp - pick.html

# Beside another output, it changes nothing in that; nor does -g change the page.
weft -O1 -c pick.c -o plain.o
weft -O1 --html=pick -c pick.c
cmp pick.o plain.o
weft -O1 -g --html=pick pick.c
cmp pick.html again.html

weft -O1 --html=shift pick.c
has "inlined into its callers" shift.html
weft --html=shift pick.c
lacks "inlined into its callers" shift.html
weft --emit-ir pick.c
weft -O1 --html=pick pick.wir -o ir.html
has '"pass":"thread' ir.html

refuses "did you mean 'pick'" weft --html=pock -c pick.c -o unwritten.o
refuses "the name of a function" weft --html= pick.c
refuses "exactly one source" weft --html=pick pick.c hello.c
refuses "exactly one source" weft --html=pick -E pick.c
refuses "cannot write" weft --html=pick pick.c -o absent/page.html
[ ! -e pock.html ]
[ ! -e unwritten.o ]

command -v chromium >/dev/null || exit 0
{ cat pick.html; echo '<script>'; cat "$PROJECT/tests/command/html-probe.js"; echo '</script>'; } >probed.html
[ "$(id -u)" = 0 ] && as_root=--no-sandbox || as_root=
chromium --headless $as_root --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$PWD/profile" --window-size=1600,900 \
    --dump-dom "file://$PWD/probed.html" 2>browser.log | grep -m 1 '<title>' >verdict
has "every check holds" verdict
