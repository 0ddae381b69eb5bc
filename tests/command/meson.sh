# Meson takes Weft for GCC when only CC is changed.
# needs: meson ninja
export CC=$WEFT
echo 'int twice(int x) { return 2 * x; }' >twice.c
echo 'int twice(int); int main(void) { return twice(21) != 42; }' >main.c
cat >meson.build <<'END'
project('twice', 'c', default_options: ['warning_level=3', 'werror=true', 'buildtype=debugoptimized', 'b_lto=true'])
cc = meson.get_compiler('c')
assert(cc.get_id() == 'gcc' and cc.sizeof('long') == 8 and cc.has_function('strlen') and not cc.has_function('absent'))
assert(cc.has_argument('-Wshadow') and not cc.has_argument('-Wcomma') and not cc.has_argument('-Wno-comma'))
twice = both_libraries('twice', 'twice.c', dependencies: [dependency('threads'), cc.find_library('m')])
executable('main', 'main.c', link_with: twice)
END
meson setup meson
ninja -C meson
meson/main
readelf -p .comment meson/libtwice.so >comment
has "weft " comment
