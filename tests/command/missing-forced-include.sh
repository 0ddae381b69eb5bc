# A file that the command line names and that is missing is no fault of the header that was read last.
for flag in -include -imacros; do
    refuses 'absent.h: No such file or directory' weft -c hello.c $flag absent.h
    weft -c hello.c $flag absent.h 2>said || true
    lacks stdc-predef.h said
done
