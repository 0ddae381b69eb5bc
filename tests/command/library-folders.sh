# lib64 is searched only on a system that keeps its libraries there.
list() { weft --sysroot "$PWD/root" -print-search-dirs >folders; }

# Fedora, also with a folder that some package has left.
mkdir -p root/usr/lib/x86_64-linux-gnu root/usr/lib64 root/lib64
list
has root/usr/lib64/ folders

# Debian
touch root/usr/lib/x86_64-linux-gnu/crti.o
list
has root/usr/lib/x86_64-linux-gnu/ folders
lacks root/usr/lib64 folders
lacks root/lib64 folders

# Arch
rm -r root/usr/lib/x86_64-linux-gnu root/usr/lib64
ln -s lib root/usr/lib64
list
has root/usr/lib/ folders
lacks root/usr/lib64 folders
