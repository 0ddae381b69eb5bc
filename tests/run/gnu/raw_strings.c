#include <assert.h>
#include <string.h>
#include <wchar.h>

#define SPELT(x) #x
#define QUOTED R"(")"
#define XR "x"
#if 0
R"(
#endif /*
)"
#endif

int main(void) {
    assert(!strcmp(R"(a\n"b)", "a\\n\"b") && sizeof R"()" == 1);
    assert(!strcmp(R"end(a)" // b)end" "c", "a)\" // bc"));
    assert(!strcmp(R"(one
#two \
three\
)", "one\n#two \\\nthree\\\n") && __LINE__ == 20);
    assert(!wcscmp(LR"(\é)", L"\\é") && sizeof uR"(ab)" == 6 && sizeof u8R"(é)" == 3);
    assert(!strcmp(QUOTED XR"(y)", "\"x(y)"));
    assert(!strcmp(SPELT(R"(\a
)"), "R\"(\\a\n)\""));
}
