/* relay PART STEPS: floats that are moved and at once computed with, so that each move lies on a dependence chain.
 *
 * state    a recurrence whose next state is copied to the current one, in memory
 * history  a filter that keeps a copy of each input that it reads, and shifts its outputs along
 * machine  a stack machine, whose pushes and pops are moves between its arithmetic
 */
#include "bench.h"

#define OPAQUE __attribute__((noipa))

enum { LENGTH = 128 };

typedef struct { double x, next_x, y, next_y; } Orbit;
typedef struct { double input, output, older_output; } History;
typedef enum { PUSH, POP, ADD, MULTIPLY, STOP } Opcode;
typedef struct { Opcode opcode; int variable; } Instruction;

static double samples[LENGTH];

OPAQUE static void commit(Orbit *orbit)
{
    orbit->x = orbit->next_x;
    orbit->y = orbit->next_y;
}

OPAQUE static void advance(Orbit *orbit)
{
    orbit->next_x = orbit->x * orbit->x - orbit->y * orbit->y - 0.5;
    orbit->next_y = 2 * orbit->x * orbit->y + 0.25;
}

static double state(void)
{
    static Orbit orbit;
    for (int i = 0; i < LENGTH; i++) {
        advance(&orbit);
        commit(&orbit);
    }
    return orbit.x;
}

OPAQUE static void filter(History *history, const double *sample)
{
    double output = *sample + 0.25 * history->input + 0.5 * history->output - 0.25 * history->older_output;
    history->input = *sample;
    history->older_output = history->output;
    history->output = output;
}

static double history(void)
{
    static History kept;
    for (int i = 0; i < LENGTH; i++)
        filter(&kept, &samples[i]);
    return kept.output;
}

OPAQUE static void interpret(const Instruction *next, double *variables, double *top)
{
    for (; next->opcode != STOP; next++) {
        if (next->opcode == PUSH) {
            *++top = variables[next->variable];
        } else if (next->opcode == POP) {
            variables[next->variable] = *top--;
        } else {
            top--;
            *top = next->opcode == ADD ? top[0] + top[1] : top[0] * top[1];
        }
    }
}

static double machine(void)
{
    static const Instruction program[] = {{PUSH, 0}, {PUSH, 1}, {MULTIPLY}, {PUSH, 2}, {ADD}, {POP, 0}, {STOP}};
    static double variables[] = {0, 0.5, 3};
    static double stack[4];
    for (int i = 0; i < LENGTH; i++)
        interpret(program, variables, stack);
    return variables[0];
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    double (*part)(void) = !strcmp(argv[1], "state")     ? state
                           : !strcmp(argv[1], "history") ? history
                           : !strcmp(argv[1], "machine") ? machine
                                                         : NULL;
    CHECK(part);

    for (int i = 0; i < LENGTH; i++)
        samples[i] = i * 37 % 101;
    double sum = 0;
    for (int steps = atoi(argv[2]); steps > 0; steps--)
        sum += part();
    printf("%.17g\n", sum);
    return 0;
}
