# -m32, -mx32 and -m16 are passed on to the assembler, and refused if there is anything else to do.
echo nop >in.s
echo nop >in.S
echo 'int x;' >in.c

makes() { wanted=$1; shift; weft -c -o out.o "$@"; objdump -f out.o >header; has "file format $wanted" header; }
makes elf32-i386 -m32 in.s
makes elf32-i386 -m16 in.s
makes elf32-x86-64 -mx32 in.s
makes elf32-i386 -m64 -m32 -g in.s
makes elf32-i386 -m32 -x assembler - <in.s
makes elf64-x86-64 -m32 -m64 in.s
makes elf64-x86-64 -m32 -m64 in.c

# Preprocessed assembly sees the macros of the mode.
cat >macros.S <<'END'
#if !__i386__ || __x86_64__ || __LP64__ || __SIZEOF_POINTER__ != 4 || __SIZEOF_LONG__ != 5 || !__ELF__
#error the macros are not those of i386
#endif
pushl %eax
END
makes elf32-i386 -m32 -U__SIZEOF_LONG__ -D__SIZEOF_LONG__=5 macros.S
refuses "'-mx32' is not supported" weft -mx32 -c in.S

for flag in -m32 -mx32 -m16; do
    for rest in "-c in.c" "-c in.s in.c" "-E in.s" "in.s" "-r in.s" "-c in.s -print-search-dirs" -v; do
        refuses "'$flag' is not supported" weft -m64 $flag $rest
    done
done
