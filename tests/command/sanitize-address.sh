# Each fault of tests/sanitize/address-faults.c is reported with its kind, its line and its variable, and a right program
# draws no report.
# needs: libasan.so
ulimit -Sd unlimited
faults=$PROJECT/tests/sanitize/address-faults.c
export ASAN_OPTIONS=detect_stack_use_after_return=1:detect_invalid_pointer_pairs=2

grep -n '// report: ' "$faults" | sed 's/:.*\/\/ report: /|/; s/ | /|/g' >cases
cut -d'|' -f2 cases | sed 's/.*/RUN(&)/' >cases.h

for level in -O0 -O2; do
    weft --verify-each $level -w -g -I. -fsanitize=address,pointer-compare,pointer-subtract "$faults" -o faults
    while IFS='|' read -r line name kind detail; do
        if ./faults "$name" 2>report; then die "$name at $level: no report"; fi
        has "$kind" report
        grep -q "$detail" report || die "$name at $level: no '$detail' in $(cat report)"
        grep -m1 '^ *#.*address-faults.c' report | grep -q ":$line\$" || die "$name at $level: not line $line: $(cat report)"
        grep -q '^ *#.* in main ' report || die "$name at $level: the stack ends early: $(cat report)"
    done <cases
done

for flags in -O0 -O2 '-O3 -fexceptions -fPIC -fstack-protector-all' '-O1 -flto -g -fsanitize-recover=address'; do
    weft --verify-each $flags -w -fsanitize=address "$PROJECT/tests/sanitize/address-clean.c" -o clean
    quiet ./clean
    quiet env ASAN_OPTIONS=detect_stack_use_after_return=0 ./clean
done
