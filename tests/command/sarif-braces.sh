# SARIF doubles the braces in a message.
echo 'int a[] = {1, 2;' >in.c
refuses "expected '}}'" weft -fsyntax-only -fdiagnostics-format=sarif-stderr in.c
