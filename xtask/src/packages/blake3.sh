# The test program prints the hash once for each subset of the processor's features, from none of them up.
c/blake3 </dev/null 2>/dev/null | grep -q '^af1349b9f5f9a1a6a0404dea36dcc949'
for length in 1 65 1024 1025 4097 8193 16384 31744 102400 1000000; do
    seq 200000 | head -c $length >input
    for options in '' '--length 2000' '--derive-key context'; do
        c/blake3 $options <input >hashes 2>/dev/null
        test "$(wc -l <hashes)" -gt 1
        test "$(sort -u hashes | wc -l)" = 1
    done
done
