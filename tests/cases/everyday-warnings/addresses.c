// flags: -Waddress -Warray-compare
// warnings
#include <assert.h>
#include <stddef.h>
#define IS_NULL(p) ((p) == NULL)
#define TEST(p) if (p) use(1)
struct s { int first; char name[8]; char *text; };
int use(int), table[4], other[4];
extern int optional(void) __attribute__((weak));
void tests(struct s *s, int *p, void *v, const char *text, int i) {
    char local[4];
    if (use) use(1); // warn: address
    if (optional) use(1);
    if (&i) use(1); // warn: address
    if (table) use(1); // warn: address
    if (!local) use(1); // warn: address
    if (s->name) use(1); // warn: address
    if (s->text) use(1);
    if (&s->first) use(1); // warn: address
    if (&*p) use(1);
    if (&p[i]) use(1); // warn: address
    if (&p[0]) use(1);
    if (&table[1]) use(1); // warn: address
    if (p + 1) use(1); // warn: address
    if (v + 1) use(1);
    if ((void *)&i) use(1); // warn: address
    if ((long)&i) use(1);
    if ("text") use(1);
    use(table == NULL); // warn: address
    use(use != 0); // warn: address
    use(s->name != NULL); // warn: address
    use(s->name ? 1 : 0); // warn: address
    use(IS_NULL(table));
    TEST(&i);
    TEST(table);
    TEST(s->name);
    assert(s->name && "named");
    use(text == "yes"); // warn: address
    use(text == ("yes"));
    use(text < "yes"); // warn: address
    use("yes" == NULL);
    use(text == __func__);
    use(table == other); // warn: array-compare
    use(table < other); // warn: array-compare
    use(table == p);
    use(&table[0] == &other[0]);
    use(s->name == local);
}
