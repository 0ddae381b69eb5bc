// Output that does not fit its buffer. The format warnings alone ask for this.
// flags: -Wformat
// warnings
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct record { char code[8]; char name[16]; char tail[4]; };
char small[8], large[32];
void use(void *);

void text(int n) { sprintf(small, "value=%d items", n); } // warn: format-overflow
void terminator(void) { sprintf(small, "12345678"); } // warn: format-overflow
void ranged(int n) { sprintf(small, "abcde%d", n & 255); } // warn: format-overflow
void padded(int n) { sprintf(small, "%08x", n); } // warn: format-overflow
void array(void) { sprintf(small, "%s", large); } // warn: format-overflow
void fraction(double d) { sprintf(small, "%f", d); } // warn: format-overflow
void null(void) { printf("%s.", (char *)0); } // warn: format-overflow
void allocated(int n) {
    char *p = malloc(4);
    sprintf(p, "%5d", n); // warn: format-overflow
    use(p);
}

void member(struct record *r) { snprintf(r->code, sizeof r->code, "%s", r->name); } // warn: format-truncation
int certain(void) { return snprintf(small, 8, "too long for it"); } // warn: format-truncation
void narrow(unsigned char n) { snprintf(small, 3, "%d", n); } // warn: format-truncation
void chosen(char *to, int c) { snprintf(to, 4, "%s", c ? "yes" : "never"); } // warn: format-truncation
void suffix(char *to) { snprintf(to, 32, "%s.tmp", large); } // warn: format-truncation

void fits(int n) { sprintf(small, "abcd%d", n & 255); }
void unknown_number(int n) { sprintf(small, "%d", n); }
void only_the_sign_is_known(int n) { if (n > 0) sprintf(small, "%d", n); }
void unknown_string(char *s) { sprintf(small, "abc%s", s); }
void may_run_on(struct record *r) { sprintf(r->tail, "%8d", 1); }
void measured(void) { if (strlen(large) < 8) sprintf(small, "%s", large); }
int checked(struct record *r) { return snprintf(r->code, sizeof r->code, "%s", r->name); }
void only_the_length(void) { snprintf(0, 0, "text"); }
void short_contents(int n) {
    char number[32];
    sprintf(number, "%d", n & 15);
    use(0);
    sprintf(small, "#%s", number);
}
