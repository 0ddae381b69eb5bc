/* What a program can ask of libgcov, which --coverage and -fprofile-generate link. */

#ifndef __WEFT_GCOV_H
#define __WEFT_GCOV_H

/* Adds the counts so far to the .gcda files. Nothing more is written, even at exit, until __gcov_reset is called. */
extern void __gcov_dump(void);

/* Sets every counter to zero. */
extern void __gcov_reset(void);

#endif
