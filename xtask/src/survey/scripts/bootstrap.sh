# bootstrap.sh BASE MIRROR: installs the system. BASE appears only when it is complete.
set -eu
base=$1
mirror=$2
new=$base.new

rm -rf "$new"
debootstrap --variant=buildd --include=debhelper,fakeroot,iproute2,netbase bookworm "$new" "$mirror"

printf 'deb %s bookworm main\ndeb-src %s bookworm main\n' "$mirror" "$mirror" > "$new/etc/apt/sources.list"
printf 'Acquire::Check-Valid-Until "false";\nAcquire::Languages "none";\n' > "$new/etc/apt/apt.conf.d/survey"
printf '127.0.0.1 localhost\n::1 localhost\n' > "$new/etc/hosts"

# An installed package starts no service, and no index of manual pages is built.
printf '#!/bin/sh\nexit 101\n' > "$new/usr/sbin/policy-rc.d"
chmod +x "$new/usr/sbin/policy-rc.d"
rm -f "$new/var/lib/man-db/auto-update"

chroot "$new" useradd --create-home builder
chroot "$new" apt-get clean
chroot "$new" apt-get update
mv "$new" "$base"
