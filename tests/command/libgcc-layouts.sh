# libgcc is found under any vendor's name for x86-64 Linux, and not under another target's.
for target in x86_64-alpine-linux-musl x86_64-amazon-linux x86_64-redhat-linux; do
    for folder in $target/9 $target/13.2.1 x86_64-w64-mingw32/14 x86_64-linux-gnux32/14 aarch64-linux-gnu/14; do
        mkdir -p root/usr/lib/gcc/$folder
        touch root/usr/lib/gcc/$folder/libgcc.a
    done
    prints "$PWD/root/usr/lib/gcc/$target/13.2.1/libgcc.a" weft --sysroot "$PWD/root" -print-libgcc-file-name
    rm -r root
done

# A program names the loader of the system that it is linked for.
names_loader() { wanted=$1; shift; weft --sysroot "$PWD/root" -nostdlib -### hello.o "$@" 2>command; has "$wanted" command; }
weft -c hello.c
mkdir -p root/lib root/lib64 root/usr/lib/gcc/x86_64-alpine-linux-musl/13
touch root/usr/lib/gcc/x86_64-alpine-linux-musl/13/libgcc.a
names_loader ld-linux
ln -s /absent/libc.so root/lib/ld-musl-x86_64.so.1
names_loader ld-musl
names_loader ld-linux -mglibc
touch root/lib64/ld-linux-x86-64.so.2
names_loader ld-musl
mv root/usr/lib/gcc/x86_64-alpine-linux-musl root/usr/lib/gcc/x86_64-linux-gnu
names_loader ld-linux
