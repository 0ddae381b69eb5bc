# -Wstack-usage= and -Wframe-larger-than= name the functions above their limits.
cat >in.c <<'END'
void use(void *);
void small(void) { char bytes[16]; use(bytes); }
void large(void) { char bytes[2000]; use(bytes); }
void grows(int n) { char bytes[n]; use(bytes); }
END
weft -O2 -c in.c -Wstack-usage=1000 -Wframe-larger-than=1000 2>said
has 'in.c:3:6: warning: stack usage is 2016 bytes [-Wstack-usage=]' said
has 'in.c:4:6: warning: stack usage might be unbounded' said
grep -q 'in.c:3:6: warning: the frame size of 20.. bytes is larger than 1000 bytes' said
prints 3 grep -c warning: said
quiet weft -O2 -c in.c -Wframe-larger-than=4096
refuses '[-Werror=frame-larger-than=]' weft -c in.c -Werror -Wframe-larger-than=1000
