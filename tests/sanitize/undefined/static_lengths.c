char *volatile nothing;

static void at_least_two(char text[static 2]) {}
static void any_length(char text[2]) {}

int main(void) {
    any_length(nothing);
    at_least_two(nothing); // report: argument 1
}
