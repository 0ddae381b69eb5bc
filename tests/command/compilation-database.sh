# Bear records Weft's commands when it is run as the docs say.
# needs: bear make

printf 'CC = false\nhello.o: hello.c\n\t$(CC) -O2 -c hello.c\n' >Makefile
CC=$(command -v weft) bear -- make CC=weft
has '/hello.c"' compile_commands.json
has '"-O2"' compile_commands.json
