# build.sh COMPILER MINUTES: installs what the package needs, builds it, and leaves the findings in /results.
set -eu
compiler=$1
minutes=$2

# More than this takes longer to install than a package takes to build.
most_packages=90

mkdir /build
cd /build
dpkg-source --no-check -x /sources/*.dsc tree > /results/install.log 2>&1

export DEBIAN_FRONTEND=noninteractive
install=(apt-get build-dep --yes --arch-only --no-install-recommends -o Acquire::Retries=3 /build/tree)
if ! "${install[@]}" --simulate > /tmp/plan 2>> /results/install.log ||
    [ "$(grep -c ^Inst /tmp/plan)" -gt $most_packages ]; then
    touch /results/not-started
    exit
fi
if grep -q ^Inst /tmp/plan; then
    "${install[@]}" >> /results/install.log
fi

mkdir /results/probes
touch /results/lost-probes
chown -R builder: /build /results

# The rules of coreutils leave its tests out, so they are run afterwards.
commands='dpkg-buildpackage --build=any --no-sign'
if grep -qx 'Source: coreutils' tree/debian/control; then
    commands+=' && echo make check && make check'
fi

status=0
TIMEFORMAT='%U %S'
{
    time timeout "${minutes}m" sh /scripts/as-builder.sh "$compiler" sh -c "$commands" > /results/build.log 2>&1 ||
        status=$?
} 2> /results/seconds
echo $status > /results/status

# Both compilers sign what they make, in the section .comment.
count_files() { grep -rlaP "$@" tree | wc -l; }
export LC_ALL=C
count_files '\x00weft \d+\.\d+\.\d+\x00' > /results/files-by-weft
count_files '\x00GCC: \(' --include='*.o' > /results/objects-by-gcc
count_files '\x00GOMP_parallel' > /results/users-of-openmp
