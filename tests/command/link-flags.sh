# Each flag here changes the linker's command, or answers a question.
command_with() { weft -### hello.c "$@" 2>command; }
command_with; has Scrt1.o command; has ' -lc' command; has -lgcc_s command; has ld-linux command
command_with -nostartfiles; lacks Scrt1.o command; has ' -lc' command
command_with -nodefaultlibs; has Scrt1.o command; lacks -lgcc command
command_with -nolibc; lacks ' -lc ' command; has -lgcc command
command_with -nostdlib; lacks Scrt1.o command; lacks -lgcc command
command_with -static-libgcc; lacks -lgcc_s command
command_with -static-libgcc -shared-libgcc; has -lgcc_s command
command_with -export-dynamic; has --export-dynamic command
command_with -mmusl; has /lib/ld-musl-x86_64.so.1 command
command_with -mmusl -no-pie; has /lib/ld-musl-x86_64.so.1 command
command_with -mmusl -mglibc; has ld-linux command
command_with -no-pie -pie; has ' -pie' command
command_with -T script.ld -u wanted -e begin -s -L folder -l name -Wl,--one,--two
for words in -Tscript.ld -uwanted '-e begin' ' -s ' -Lfolder -lname '--one --two'; do has "$words" command; done

for flag in -v --verbose; do weft $flag 2>said; has 'gcc version 12' said; done
weft hello.c --output=named && [ -x named ]
weft -x c -c - -o piped.o <hello.c && [ -s piped.o ]
prints x86_64-linux-gnu weft -print-multiarch
prints /root weft --sysroot /root -print-sysroot
prints . weft -print-multi-directory
prints '.;' weft -print-multi-lib
weft -print-search-dirs | grep -q '^libraries: ='
