# ccache hits.
# needs: ccache
. "$PROJECT/tests/command/engines.prelude"
export CCACHE_DIR=$PWD/ccache
touch -d '1 minute ago' hello.c
twice ccache weft
ccache --print-stats >stats
grep -E '^(direct|preprocessed)_cache_hit.1$' stats
