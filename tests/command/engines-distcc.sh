# A distcc server on loopback makes the same object.
# needs: distccd python3
. "$PROJECT/tests/command/engines.prelude"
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
