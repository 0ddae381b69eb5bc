// flags: -Wall -Wextra
// warnings
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct record { char code[8]; char name[16]; int none[0]; int count; int rest[0]; };
char small[8], large[32];
void use(void *);

void fills(char *s) { strncpy(small, s, sizeof small); } // warn: stringop-truncation
void cuts(char *to) { strncpy(to, "abc", 3); } // warn: stringop-truncation
void by_length(char *to, char *s) { strncpy(to, s, strlen(s)); } // warn: stringop-truncation
void appends(char *s) { strncat(small, s, sizeof small); } // warn: stringop-overflow
void joined(void) { strcpy(small, "abcde"); strcat(small, "fgh"); } // warn: stringop-overflow
void indirect(void) { const char *s = "much too long"; strcpy(small, s); } // warn: stringop-overflow
void duplicate(char *s) { char *p = malloc(strlen(s)); strcpy(p, s); use(p); } // warn: stringop-overflow
int compares(void) { return memcmp(small, large, 20); } // warn: stringop-overread
int unterminated(void) { static const char s[3] = "abc"; return puts(s); } // warn: stringop-overread
void onto_itself(char *p) { strcpy(p, p); } // warn: restrict
void shifted(char *p) { memcpy(p, p + 1, 4); } // warn: restrict
void printed(char *p) { sprintf(p, "%s.", p); } // warn: restrict
int hopeless(void) { return !strcmp(small, "12345678"); } // warn: string-compare
int interior(struct record *r, int i) { return r->none[i]; } // warn: zero-length-bounds
int unset(void) { char b[8]; return strlen(b); } // warn: uninitialized
void appends_to_unset(void) { char b[8]; strcat(b, "x"); use(b); } // warn: uninitialized

void terminated(char *s) { strncpy(small, s, sizeof small); small[7] = 0; }
void member_terminated(struct record *r) { strncpy(r->code, r->name, 8); r->code[7] = 0; }
void leaves_room(char *s) { strncpy(small, s, sizeof small - 1); }
void shorter_source(void) { strncpy(large, small, sizeof large); }
void fits(void) { strcpy(small, "abcde"); strcat(small, "fg"); }
void right_duplicate(char *s) { char *p = malloc(strlen(s) + 1); strcpy(p, s); use(p); }
void apart(char *p) { memcpy(p, p + 4, 4); memmove(p, p + 1, 4); }
int possible(void) { return !strcmp(small, "1234567") || strcmp(small, "12345678") < 0; }
int trailing(struct record *r) { return r->rest[3]; }
