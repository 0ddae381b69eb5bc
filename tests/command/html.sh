# --html writes one page that stands alone.
cp "$PROJECT/tests/command/html-pick.c" pick.c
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
