# Groups and levels of warnings, and the warnings about text that cannot stand in a test's source.
count() { flag=$1; shift; weft -fsyntax-only "$@" 2>said; grep -c -e "\[-W$flag" said || true; }

cat >fall.c <<'END'
void use(int);
void f(int a) {
    switch (a) {
    case 0: use(0);
    case 1: use(1); /* on purpose */
    case 2: use(2); /* so we fall through to the next */
    case 3: use(3); /* Falls through. */
    case 4: use(4); /* FALLTHRU */
    case 5: use(5); __attribute__((fallthrough));
    case 6: use(6);
    }
}
END
for level in 0 1 2 3 4 5; do prints $level count implicit-fallthrough -Wimplicit-fallthrough=$level fall.c; done
prints 3 count implicit-fallthrough -Wextra fall.c
prints 0 count implicit-fallthrough -Wno-implicit-fallthrough -Wextra fall.c

echo 'int f(int idle) { return 1 << 31; }' >groups.c
prints 0 count unused-parameter -Wextra groups.c
prints 1 count unused-parameter -Wextra -Wunused groups.c
prints 0 count unused-parameter -Wall -Wextra -Wno-unused groups.c
prints 0 count shift-overflow groups.c
prints 1 count shift-overflow -Wshift-overflow=2 groups.c
refuses '[-Werror=unused-parameter]' weft -fsyntax-only -Wall -Wextra -Werror=unused-parameter groups.c

weft -fsyntax-only -Werror -Werror=padded groups.c 2>said
has "does not check '-Wpadded'" said
prints 1 count missing-include-dirs -Wmissing-include-dirs -Inowhere -I. groups.c

printf '/* \342\200\256 open */\n/* \342\200\256 closed \342\200\254 */\nchar *s = "\\u202e";\n' >bidi.c
prints 1 count bidi-chars bidi.c
prints 2 count bidi-chars -Wbidi-chars=any bidi.c
prints 2 count bidi-chars -Wbidi-chars=ucn bidi.c
prints 2 count bidi-chars -Wbidi-chars=unpaired,ucn bidi.c
prints 3 count bidi-chars -Wbidi-chars=any,ucn bidi.c
prints 0 count bidi-chars -Wbidi-chars=none bidi.c

echo 'char *s = "what??!";' >trigraph.c
prints 0 count trigraphs -std=c99 trigraph.c
prints 1 count trigraphs -std=c99 -Wall trigraph.c

echo 'f(a) { register volatile int r __asm__("rbx") = a; return r; }' >old.c
prints 1 count missing-parameter-type -std=gnu89 -Wextra old.c
prints 1 count volatile-register-var -std=gnu89 -Wall old.c
prints 1 count missing-declarations -std=gnu89 -Wmissing-declarations old.c
