# Runs before each script in tests/command, in an empty folder. Any command that fails ends the test.
set -eu
PATH=${WEFT%/*}:$PATH

die() { echo "$*" >&2; exit 1; }

# has TEXT FILE, lacks TEXT FILE
has() { grep -qF -- "$1" "$2" || die "no '$1' in: $(head -c 2000 "$2")"; }
lacks() { ! grep -qF -- "$1" "$2" || die "unwanted '$1' in: $(head -c 2000 "$2")"; }

# prints TEXT COMMAND...: it succeeds and prints just that.
prints() { wanted=$1; shift; got=$("$@") || die "failed: $*"; [ "$got" = "$wanted" ] || die "$* printed '$got'"; }

# quiet COMMAND...: it succeeds and says nothing.
quiet() { (set +x; "$@" 2>said) || die "failed: $*: $(cat said)"; [ ! -s said ] || die "$* said: $(cat said)"; rm said; }

# refuses TEXT COMMAND...: it exits with 1 and says that.
refuses() {
    wanted=$1; shift; status=0
    said=$(set +x; "$@" 2>&1) || status=$?
    case $status:$said in 1:*"$wanted"*) ;; *) die "$* ended with $status, not with '$wanted': $said" ;; esac
}

# repeat COUNT FORMAT: prints the format that many times, with the count so far for each %d.
repeat() { awk -v n="$1" -v format="$2" 'BEGIN { for (i = 0; i < n; i++) printf format, i, i, i, i }'; }

cat >hello.c <<'END'
#include <stdio.h>
#define TWICE(x) \
    ((x) * 2)
int main(void) {
    printf("%d %d\n", TWICE(21), __LINE__);
}
END
