#!/bin/sh
# Runs Weft. A command that fails is also given to gcc, whose output is thrown away. If gcc accepts it, `configure`
# has found less than it would with gcc, and the command is noted with its sources.
weft=/opt/weft/weft

# Standard input can be read only once.
input=/dev/null
case " $* " in
*" - "*)
    input=$(mktemp)
    cat > "$input"
    $weft "$@" < "$input" && exit
    ;;
*)
    $weft "$@" && exit
    ;;
esac
status=$?

probe=$(mktemp -d /results/probes/XXXXXX)
echo "$@" > "$probe/command"
cp "$input" "$probe/input"

# Rebuilds the list of arguments without the output's name.
previous=
for argument; do
    shift
    case $previous:$argument in
    -o:* | *:-o*) ;;
    *) set -- "$@" "$argument" ;;
    esac
    case $argument in
    *.c) cp "$argument" "$probe" 2> /dev/null ;;
    esac
    previous=$argument
done

if gcc "$@" -o "$probe/output" < "$input" > /dev/null 2>&1; then
    $weft "$@" -o "$probe/output" < "$input" > /dev/null 2> "$probe/messages"
    { grep -m 1 -oP '(error: |undefined reference).*' "$probe/messages" || echo 'no message'; } >> /results/lost-probes
    rm -f "$probe/output"
else
    rm -r "$probe"
fi
exit $status
