// The promise that an argument is not null belongs to the function's type, or to the form of its parameter.

char *volatile nothing;
char buffer[8];

__attribute__((nonnull(2))) static void declared(char *first, char *second) {}

typedef void Function(char *, char *) __attribute__((nonnull));
typedef void (*Pointer)(char *, char *) __attribute__((nonnull(1)));

static Function by_typedef;
static void by_typedef(char *first, char *second) {}

static void at_least_two(char text[static const 2]) {}
static void any_length(char text[2]) {}

struct table {
    void (*entry)(char *, char *) __attribute__((nonnull(2)));
};

int main(void) {
    Function *volatile function = declared;
    function(buffer, buffer);
    function(nothing, buffer); // report: argument 1
    (*function)(buffer, nothing); // report: argument 2

    volatile Pointer pointers[1] = {declared};
    pointers[0](buffer, nothing);
    pointers[0](nothing, buffer); // report: argument 1

    __typeof__(declared) *alike = declared;
    alike(nothing, buffer);
    alike(buffer, nothing); // report: argument 2

    struct table table = {declared};
    table.entry(buffer, nothing); // report: argument 2
    by_typedef(buffer, nothing); // report: argument 2

    void (*plain)(char *, char *) = function;
    plain(nothing, buffer);

    any_length(nothing);
    at_least_two(nothing); // report: argument 1
}
