# Caches hit, and a server on loopback makes the same object. Each part runs where its tool is installed.
free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }
flags="-O2 -Wall -D_FORTIFY_SOURCE=2 -MD -c hello.c"
weft $flags -o local.o

weft -O2 -D_FORTIFY_SOURCE=2 -E hello.c -o hello.i
weft -O2 -c hello.i
cmp hello.o local.o

# twice COMMAND...: both builds must give the local object.
twice() { for round in 1 2; do rm -f hello.o; "$@" $flags -o hello.o; cmp hello.o local.o; done; }

if command -v ccache; then
    export CCACHE_DIR=$PWD/ccache
    touch -d '1 minute ago' hello.c
    twice ccache weft
    ccache --print-stats >stats
    grep -E '^(direct|preprocessed)_cache_hit.1$' stats
fi

if command -v sccache; then (
    export SCCACHE_DIR=$PWD/sccache SCCACHE_CONF=/dev/null SCCACHE_SERVER_PORT=$(free_port)
    sccache --start-server
    trap 'sccache --stop-server' EXIT
    twice sccache weft
    sccache --show-stats >stats
    grep -E '^Cache hits +1$' stats
) fi

if command -v distccd; then (
    # Under root the server becomes another user, who must be able to run the compiler.
    served=$(mktemp -d -p /tmp)
    cp "$WEFT" "$served/weft"
    echo "$served/weft" >"$served/allowed"
    chmod 755 "$served"
    port=$(free_port)
    TMPDIR=/tmp DISTCC_CMDLIST=$served/allowed distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1 \
        --port "$port" --jobs 1 --log-stderr --log-level info 2>server.log &
    trap "kill $!; rm -r '$served'" EXIT
    listening=0100007F:$(printf %04X "$port")
    for attempt in $(seq 200); do grep -q "$listening 00000000:0000 0A" /proc/net/tcp || sleep 0.1; done
    export DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0
    twice distcc weft
    has COMPILE_OK server.log
) fi
