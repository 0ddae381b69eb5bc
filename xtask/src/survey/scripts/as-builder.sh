# as-builder.sh COMPILER COMMAND...: runs a command in the package's tree, as an ordinary user with only loopback.
set -eu
compiler=$1
shift
cd /build/tree

# Tests of signals expect none to be ignored. Compressing the packages would only take time.
exec unshare --net sh -c 'ip link set lo up && exec "$@"' - \
    setpriv --reuid=builder --regid=builder --init-groups \
    env -i --default-signal PATH=/usr/local/bin:/usr/bin:/bin HOME=/home/builder USER=builder LOGNAME=builder \
    LANG=C.UTF-8 DEB_BUILD_OPTIONS=parallel=1 DPKG_DEB_COMPRESSOR_TYPE=none CC="$compiler" "$@"
