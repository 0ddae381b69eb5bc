# The manual page has the options of --help word for word, and every variable that the docs list.

page=$PROJECT/docs/weft.1
words() { tr -s ' \n' '\n' | grep .; }

weft --help | sed -e '1,/^Inputs:/d' -e '/^Switches/,$d' -e 's/^\([A-Z].*\):$/\1/' | words >helped
sed -e '1,/^\.SH OPTIONS/d' -e '/^\.SH/,$d' -e 's/^\.SS//' -e 's/^\.TP//' -e 's/\\f[BIR]//g' -e 's/\\-/-/g' "$page" |
    words >written
has --explain=FILE:LINE written
diff helped written

sed '1,/^## Environment/d' "$PROJECT/docs/options.md" | cut -s -d '|' -f 2 | grep -o '`[A-Z_]*`' | tr -d '`' >variables
has TMPDIR variables
for variable in $(cat variables); do
    has "$variable" "$page"
done
