# sccache hits.
# needs: sccache python3
. "$PROJECT/tests/command/engines.prelude"
export SCCACHE_DIR=$PWD/sccache SCCACHE_CONF=/dev/null SCCACHE_SERVER_PORT=$(free_port)
sccache --start-server
trap 'sccache --stop-server' EXIT
twice sccache weft
sccache --show-stats >stats
grep -E '^Cache hits +1$' stats
