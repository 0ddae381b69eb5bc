// flags: -Wsequence-point
// warnings
struct s { int n; struct s *next; };
int one(int), two(int, int), a[8], i, j;
int effects(struct s *s, int *p) {
    i = i++; // warn: sequence-point
    i = ++i + 1; // warn: sequence-point
    i += i++; // warn: sequence-point
    i = i + 1;
    i = j++;
    a[i] = i++; // warn: sequence-point
    a[i++] = i; // warn: sequence-point
    a[i++] = a[j++];
    j = i++ + i++; // warn: sequence-point
    j = i++ && i++;
    j = (i++, i++);
    j = i++ ? i++ : i--;
    i = one(i++);
    i = (i++, 1);
    a[i] = one(i++); // warn: sequence-point
    j = one(i++) + i; // warn: sequence-point
    two(i++, i); // warn: sequence-point
    two(i = 1, i = 2); // warn: sequence-point
    *p++ = *p; // warn: sequence-point
    *p = *p + 1;
    s->n = s->n++; // warn: sequence-point
    s = s->next = s;
    i = j = i;
    i ^= j ^= i ^= j; // warn: sequence-point
    a[a[0]] = 1;
    j = sizeof(i++) + i;
    int k = i++ + i; // warn: sequence-point
    if (i++ == i) one(k); // warn: sequence-point
    return i-- - i; // warn: sequence-point
}
