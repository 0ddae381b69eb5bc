// flags: -Wstrict-aliasing
// warnings
typedef int __attribute__((may_alias)) any_int;
struct pair { int a, b; } pair;
struct wide { double d; } wide;
struct text { char c[8]; } text;
float f, floats[2]; unsigned u; char bytes[8]; int *ints; void *any;
void use(long);
void puns(float *p) {
    use(*(int *)&f); // warn: strict-aliasing
    use(*(int *)(void *)&f); // warn: strict-aliasing
    use(((int *)&f)[0]); // warn: strict-aliasing
    use(((short *)&f)[1]);
    use(*(int *)floats); // warn: strict-aliasing
    use(*(int *)&floats[1]); // warn: strict-aliasing
    use(*(int *)&u);
    use(*(char *)&f);
    use(*(any_int *)&f);
    use(*(int *)bytes);
    use(*(int *)&bytes[4]);
    use(*(int *)p);
    use((long)(int *)&f);
    use(*(int *)&pair);
    use(*(long *)&pair); // warn: strict-aliasing
    use(*(long *)&text);
    use(*(short *)&pair.b); // warn: strict-aliasing
    use(((struct pair *)&wide)->a); // warn: strict-aliasing
    use(((struct pair *)&u)->a);
    use((long)*(void **)&ints);
    use((long)*(int **)&any);
    use((long)*(char **)&ints); // warn: strict-aliasing
    use(*(long *)&ints); // warn: strict-aliasing
    use(sizeof *(int *)&f); // warn: strict-aliasing
}
