// flags: -Wshadow=compatible-local
// warnings
int global;
void locals(int global, int same, int other) {
    {
        int same; // warn: shadow=compatible-local
        char *other;
    }
}
