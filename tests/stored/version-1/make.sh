# How the `.wir` and `.o` files here were made: `sh make.sh WEFT`, with the compiler of commit 5464acb.
# Users have stored such files. Never make them again with a later compiler, and never edit them or their sources.
set -e
store() {
    unit=$1
    shift
    "$weft" -O2 "$@" --emit-ir "$unit.c" -o "$unit.wir"
    "$weft" -O2 "$@" -flto -g -ffile-prefix-map="$PWD"=. -c "$unit.c" -o "$unit.o"
}
weft=$1
store lanes
store conventions
store features -mpopcnt
store intrinsics
store cleanups -fexceptions

# This one was written as text. The release says what it computes.
"$weft" every-lane.wir -o every-lane
./every-lane >every-lane.expected
rm every-lane
