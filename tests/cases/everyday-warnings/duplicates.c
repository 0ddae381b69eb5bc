// flags: -Wduplicated-cond -Winit-self -Wuninitialized -Wduplicated-branches
// warnings
#define ONE 1
#define UNO 1
int use(int);
int repeats(int a, int b) {
    if (a == 1) use(1);
    else if (b) use(2);
    else if (a == 1) use(3); // warn: duplicated-cond
    if (use(a)) use(1);
    else if (use(a)) use(2);
    if (a) use(1);
    else if (use(b)) use(2);
    else if (a) use(3);
    if (a) use(1); else use(1); // warn: duplicated-branches
    if (a) { b++; use(b); } else { b++; use(b); } // warn: duplicated-branches
    if (a) use(1); else use(2);
    if (a) use(ONE); else use(UNO); // warn: duplicated-branches
    if (a) {} else {}
    use(a ? b : b); // warn: duplicated-branches
    use(a ? 1 : 1); // warn: duplicated-branches
    use(a ? ONE : UNO); // warn: duplicated-branches
    if (a) return b; else return b; // warn: duplicated-branches
}
int itself(void) {
    int n = n; // warn: uninitialized
    return n;
}
