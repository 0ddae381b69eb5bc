# mount.sh BASE WEFT FOLDER COMPILER COMMAND...: runs a command in a layer over the system.
# It runs in namespaces of its own, so its mounts vanish with it.
set -eu
base=$1
weft=$2
folder=$3
results=$folder/$4
compiler=$4
shift 4
scripts=$(dirname "$0")

# The layer is in memory, and its size bounds what a package can write.
memory=$base.memory
mkdir -p "$memory"
mount -t tmpfs -o size=4g tmpfs "$memory"
mkdir "$memory/layer" "$memory/work" "$memory/root"
if [ -d "$results/layer" ]; then
    cp -a "$results/layer/." "$memory/layer"
fi
root=$memory/root
mount -t overlay -o "lowerdir=$base,upperdir=$memory/layer,workdir=$memory/work" overlay "$root"

mount -t proc proc "$root/proc"
mount -t sysfs -o ro sysfs "$root/sys"
mount -t devpts -o newinstance,ptmxmode=666 devpts "$root/dev/pts"
mount -t tmpfs -o size=256m tmpfs "$root/dev/shm"
hostname localhost

mkdir -p "$root/scripts" "$root/sources" "$root/results" "$root/opt/weft"
cp "$scripts"/*.sh "$root/scripts"
cp "$folder"/sources/* "$root/sources"
install "$weft" "$root/opt/weft/weft"
install "$scripts/weft.sh" "$root/usr/local/bin/weft"

env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin chroot "$root" "$@"

# A new build hands over its results, and the layer if it was Weft's and may have to be examined.
if [ ! -d "$results/layer" ]; then
    cp -r "$root/results/." "$results"
    if [ "$compiler" = weft ]; then
        rm -r "$root/opt/weft"
        cp -a "$memory/layer" "$results/layer"
    fi
fi
