/* PROGRAM FILE ROUNDS: cuts the file into tokens, and prints a checksum of their kinds and lengths. */
#include "bench.h"

/*!include:re2c "unicode_categories.re" */

enum { END, SPACE, COMMENT, NAME, INTEGER, REAL, STRING, OPERATOR, STRAY, KEYWORD };

#define YYCURSOR (*cursor)

static int scan(const unsigned char **cursor)
{
    const unsigned char *YYMARKER;
    /*!re2c
        re2c:define:YYCTYPE = "unsigned char";
        re2c:yyfill:enable = 0;

        digits = [0-9]+;
        exponent = 'e' [+-]? digits;

        !include "keywords.re";
        (L | Nl | "_") (L | Nl | Mn | Mc | Nd | Pc)* { return NAME; }
        (digits | '0x' [0-9a-fA-F]+) [uUlL]* { return INTEGER; }
        digits "." digits? exponent? | digits exponent { return REAL; }
        ["] ([^"\\\n\x00] | [\\] [^\x00])* ["] { return STRING; }
        "//" [^\n\x00]* | "/" "*" ([^*\x00] | "*"+ [^*/\x00])* "*"+ "/" { return COMMENT; }
        [-+*/%&|^<>=!] "="? | "<<" | ">>" | "&&" | "||" | "->" | P | S { return OPERATOR; }
        ([ \t\r\n] | Z)+ { return SPACE; }
        [\x00] { return END; }
        * { return STRAY; }
    */
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    size_t size;
    const unsigned char *text = (unsigned char *)read_file(argv[1], &size);
    uint64_t hash = 0, tokens = 0;
    for (int round = atoi(argv[2]); round > 0; round--) {
        const unsigned char *cursor = text + round;
        for (int kind; (kind = scan(&cursor)) != END; tokens++)
            hash = mix(hash, (uint64_t)(cursor - text) << 16 | kind);
    }
    printf("%lu tokens, %016lx\n", tokens, hash);
    return 0;
}
