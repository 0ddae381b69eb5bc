# -specs= follows what distributions put in such files, and refuses the rest by name.
# needs: musl-gcc
is_fixed() { readelf -h "$1" | grep -q 'Type: *EXEC'; }

cat >fixed.specs <<'END'
# A comment.
*self_spec:
+ %{!shared:%{!pie:-fno-PIE -no-pie}}
END
quiet weft -specs=fixed.specs hello.c
is_fixed a.out
quiet weft --specs fixed.specs -pie hello.c
if is_fixed a.out; then die 'the condition was ignored'; fi

cat >macros.specs <<'END'
%rename cc1 earlier

*mine:
%{O2|O3:-DLEVEL=high; O*:-DLEVEL=low; :-DLEVEL=none}

*cc1:
%(earlier) %(mine) -DWHO=%:getenv(WHO !)
END
echo 'LEVEL WHO' >in.c
export WHO=me
prints 'high me!' weft -E -P in.c -O3 -specs macros.specs
prints 'low me!' weft -E -P in.c -specs macros.specs -Os
mkdir tools
mv macros.specs tools
prints 'none me!' weft -E -P in.c -B tools -specs=macros.specs
unset WHO
refuses "the environment variable 'WHO' is not defined" weft -E in.c -specs=tools/macros.specs

# musl's wrapper names other headers, start files, libraries and another loader.
for flags in -O2 -static '-O2 -flto'; do
    REALGCC=weft quiet musl-gcc $flags hello.c
    prints '42 5' ./a.out
    lacks GLIBC a.out
done
REALGCC=weft quiet musl-gcc -shared -fPIC hello.c -o hello.so
readelf -d hello.so | grep -q 'libc.so\]'

# refused TEXT SPECS
refused() { printf "$2" >bad.specs; refuses "$1" weft -specs=bad.specs -c hello.c; }
refused "bad.specs: the spec 'invoke_as' is not supported" '*invoke_as:\nmy-as\n'
refused "the spec 'asm' is not supported" '*asm:\n+ --fatal-warnings\n'
refused "'%include <other>' is not supported" '%%include <other>\n'
refused "'.zz:' is not supported" '.zz:\nzz-compile %%i\n'
refused "'%<' is not supported" '*self_spec:\n%%<O2\n'
refused "'%:version-compare' is not supported" '*link:\n+ %%:version-compare(a b)\n'
refused "a '{' has no '}'" '*cc1:\n%%{O2:-g\n'
refused 'nested too deeply' '*cc1:\n%%(cc1)\n'
refused "'-fsplit-stack' is not supported" '*cc1_options:\n+ -fsplit-stack\n'
refused 'may not name another' '*self_spec:\n-specs=bad.specs\n'
refuses 'cannot read the spec file absent' weft -specs=absent hello.c
