# libgcc is found under any vendor's name for x86-64 Linux, and not under another target's.
for target in x86_64-alpine-linux-musl x86_64-amazon-linux x86_64-redhat-linux; do
    for folder in $target/9 $target/13.2.1 x86_64-w64-mingw32/14 x86_64-linux-gnux32/14 aarch64-linux-gnu/14; do
        mkdir -p root/usr/lib/gcc/$folder
        touch root/usr/lib/gcc/$folder/libgcc.a
    done
    prints "$PWD/root/usr/lib/gcc/$target/13.2.1/libgcc.a" weft --sysroot "$PWD/root" -print-libgcc-file-name
    rm -r root
done
