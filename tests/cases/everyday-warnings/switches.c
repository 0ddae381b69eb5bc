// flags: -Wswitch -Wswitch-enum -Wswitch-default -Wjump-misses-init
// warnings
enum colour { RED, GREEN, BLUE };
struct bits { enum colour colour : 2; unsigned two : 2; };
int use(int);
void enumerations(enum colour c, struct bits b) {
    switch (c) { case RED: case GREEN: case BLUE: default: use(1); }
    switch (c) { case RED: case GREEN: default: use(1); } // warn: switch-enum
    switch (c) { case RED: use(1); } // warn: switch|switch-default
    switch (c) { case RED ... BLUE: case 7: default: use(1); } // warn: switch
    switch ((int)c) { case 7: default: use(1); }
    switch (b.colour) { case RED: default: use(1); } // warn: switch-enum
}
void ranges(unsigned char c, _Bool t, int a, struct bits b) {
    switch (c) { case 255: default: use(1); }
    switch (c) { case 256: default: use(1); } // warn: switch-outside-range
    switch (c) { case -1: default: use(1); } // warn: switch-outside-range
    switch (b.two) { case 4: default: use(1); }
    switch (t) { case 0: default: use(1); }
    switch (t) { case 0: case 1: default: use(1); } // warn: switch-bool
    switch (a < 1) { case 2: default: use(1); } // warn: switch-bool
    switch ((int)t) { case 0: case 1: default: use(1); }
}
void starts(int a) {
    switch (a) {
        use(1); // warn: switch-unreachable
    default: use(2);
    }
    switch (a) {
        int plain;
    default: plain = 1; use(plain);
    }
    switch (a) {
        int set = 1; // warn: switch-unreachable
    default: set = 2; use(set); // warn: jump-misses-init
    }
    if (a) goto past; // warn: jump-misses-init
    int skipped = use(1);
again:
    if (use(skipped)) goto again;
past:
    if (a) goto out;
    { int inner = 1; use(inner); }
out:
    use(0);
}
