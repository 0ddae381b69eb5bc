// flags: -Wall -Wextra -Wunused-macros
// warnings
/* an opening /* inside */ // warn: comment
/* a path/ *fine */ /*/ odd */ /* ends /*/
const char *pattern = "/* /* */";
// continued // warn: comment \
int swallowed;
const char *question = "what??!"; // warn: trigraphs
const char *escaped = "what?\?!";
/* in a comment??! */
int cafe\u0301; // warn: normalized
int caf\u00e9;
#if 0
int skipped_e\u0301; /* /* */ // warn: comment
#endif
#define HAS_OTHER defined(OTHER)
#if HAS_OTHER // warn: expansion-to-defined
#endif
#define IDLE 1 // warn: unused-macros
#define TESTED
#ifdef TESTED
#endif
#define EMPTY
EMPTY
#define DROPPED // warn: unused-macros
#undef DROPPED
