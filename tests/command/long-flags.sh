# A long spelling does what the short flag does.
mkdir folder tools
echo 'int from_header;' >folder/a.h
printf '#include <stddef.h>\n/* note */ int f(int unused) { int idle; return __STDC_VERSION__ + X; }\n#warning look\n' >in.c
echo '#include <a.h>' >uses.c
cp in.c in.txt
touch tools/crti.o

# Prints all that the command says and writes. A link is only shown.
outcome() {
    mkdir run && cp -r in.c uses.c in.txt folder tools run
    (cd run; weft "$@" 2>&1 | sed 's|[^ ]*/[0-9]-in.o||'; cat ./*.[dso] 2>/dev/null) || :
    rm -r run
}
while IFS='|' read -r long short rest; do
    outcome $rest $long >long
    outcome $rest $short >short
    outcome $rest >neither
    cmp long short || die "$long is not $short"
    ! cmp -s long neither || die "$long changes nothing"
done <<'END'
--all-warnings|-Wall|-S in.c -DX
--extra-warnings|-Wextra|-S in.c -DX -Wall
--warn-unused|-Wunused|-S in.c -DX
--no-warnings|-w|-S in.c -DX
--assemble|-S|-c in.c -DX
--compile|-c|-shared in.c -DX
--preprocess|-E|-c in.c -DX
--comments|-C|-E in.c
--no-line-commands|-P|-E in.c
--dump=M|-dM|-E in.c
--define-macro=X|-DX|-E in.c
--define-macro X=2|-DX=2|-E in.c
--undefine-macro=X|-UX|-E in.c -DX
--include-directory=folder|-Ifolder|-E uses.c
--include-directory-after folder|-idirafter folder|-E uses.c
--no-standard-includes|-nostdinc|-E -Ifolder -include stddef.h uses.c
--dependencies|-M|-E in.c
--user-dependencies|-MM|-E in.c
--print-missing-file-dependencies|-MG|-M uses.c
--write-dependencies|-MD|-S in.c -DX
--write-user-dependencies|-MMD|-S in.c -DX
--language=c in.txt|-x c in.txt|-E
--optimize|-O|-S in.c -DX
--optimize=2|-O2|-S in.c -DX
--debug|-g|-S in.c -DX -fdebug-prefix-map=/=/
--machine=sse3|-msse3|-E -dM in.c
--machine-sse3|-msse3|-E -dM in.c
--short-wchar|-fshort-wchar|-E -dM in.c
--no-pie|-no-pie|-### in.c
--no-ident|-fno-ident|-S in.c -DX
--for-assembler=--defsym=a=1|-Xassembler --defsym=a=1|-c in.c -DX
--for-linker=-s|-Xlinker -s|-### in.c
--force-link=name|-uname|-### in.c
--entry=name|-e name|-### in.c
--library-directory=folder|-Lfolder|-### in.c
--no-standard-libraries|-nostdlib|-### in.c
--prefix=tools|-Btools|-### in.c
--print-file-name libc.a|-print-file-name=libc.a|
--print-prog-name ld|-print-prog-name=ld|
END
quiet weft -c hello.c --pipe --unroll-loops -Wlarger-than-100
refuses "'--include-prefix=a' is not supported" weft -c hello.c --include-prefix=a
refuses "missing argument" weft -c hello.c --define-macro
refuses "unrecognized command-line option '--compile=x'" weft hello.c --compile=x
