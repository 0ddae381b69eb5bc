# Files as people save them build the same program as the clean one.
same() { quiet weft -O2 "$1" -o program; prints "42 5" ./program; }
sed 's/$/\r/' hello.c >in.c; same in.c
tr '\n' '\r' <hello.c >in.c; same in.c
{ printf '\357\273\277'; cat hello.c; } >in.c; same in.c
printf %s "$(cat hello.c)" >in.c; same in.c
sed 's/\\$/\\ /' hello.c >in.c; same in.c
{ cat hello.c; printf '\f/* caf\351 */\n#if 0\nthis is not C, is it'"'"'s\n#endif\n'; } >in.c; same in.c
sed 's/TWICE/größer/' hello.c >in.c; same in.c
cp hello.c 'my prögram (1).c'; same 'my prögram (1).c'

cp hello.c 'quo"te\d.c'
weft -g -S 'quo"te\d.c' -o out.s; same out.s

printf 'char s[] = "\351"; int main(void) { return sizeof s != 2 || (unsigned char)*s != 233; }\n' >in.c
weft --run in.c

iconv -t UTF-16 hello.c >in.c
refuses "UTF-16" weft -c in.c
echo 'char *s = “hi”;' >in.c
refuses "curly quote" weft -c in.c
