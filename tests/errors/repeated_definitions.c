// flags: -std=c23
enum suit { CLUBS, HEARTS };
enum suit { CLUBS, HEARTS = 2 }; // error: conflicting redefinition of enum 'suit'
enum other { CLUBS }; // error: redeclaration of enumerator 'CLUBS'
struct value { union { int i; }; };
struct value { union { int j; }; }; // error: redefinition of struct or union 'value'
struct twice { int a; struct { int b; struct { int a; }; }; }; // error: duplicate member 'a'
