// flags: -Wall -Wextra -Wconversion
// warnings
short appended[] = {1, 2, 3, [3] = 4, 5};
short replaced[] = {1, 2, 3, [2] = 4}; // warn: override-init
short run_into[] = {[2] = 1, [0] = 2, 3, 4}; // warn: override-init
unsigned char large[] = {1, 255, 256}; // warn: overflow
unsigned negative[] = {1, 2, -3}; // warn: sign-conversion
float exact[] = {1, -2, 0.5, 0.1f};
float inexact[] = {1, 2, 0.1}; // warn: float-conversion
