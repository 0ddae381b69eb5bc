# The page of --html works in a browser.
# needs: chromium
cp "$PROJECT/tests/command/html-pick.c" pick.c
weft -O2 --html=pick pick.c
{ cat pick.html; echo '<script>'; cat "$PROJECT/tests/command/html-probe.js"; echo '</script>'; } >probed.html
[ "$(id -u)" = 0 ] && as_root=--no-sandbox || as_root=
chromium --headless $as_root --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$PWD/profile" --window-size=1600,900 \
    --dump-dom "file://$PWD/probed.html" 2>browser.log | grep -m 1 '<title>' >verdict
has "every check holds" verdict
