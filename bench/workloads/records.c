/* records PART STEPS: floats that are shuffled through records and arguments, and hardly computed with.
 *
 * fields     copies members from one layout of a record to another
 * arguments  hands members to a function that stores them in another order
 * carried    shifts a row along, and holds each value across a call
 */
#include "bench.h"

#define OPAQUE __attribute__((noipa))

enum { ROWS = 128 };

typedef struct { double x, y, z, mass; } Body;
typedef struct { double mass; int id; double z; int group; double y; int age; double x; } Entry;

static Body bodies[ROWS];
static Entry entries[ROWS];
static long visits;

OPAQUE static void fields(void)
{
    for (int i = 0; i < ROWS; i++) {
        Entry *entry = &entries[i * 5 % ROWS];
        entry->x = bodies[i].y;
        entry->y = bodies[i].z;
        entry->z = bodies[i].x;
        entry->mass = bodies[i].mass;
    }
    for (int i = 0; i < ROWS; i++) {
        bodies[i].x = entries[i].x;
        bodies[i].y = entries[i].y;
        bodies[i].z = entries[i].z;
        bodies[i].mass = entries[i].mass;
    }
}

OPAQUE static void place(Body *body, double x, double y, double z)
{
    body->x = z;
    body->y = x;
    body->z = y;
}

OPAQUE static void arguments(void)
{
    for (int i = 0; i < ROWS; i++) {
        const Body *other = &bodies[(i + 37) % ROWS];
        place(&bodies[i], other->x, other->y, other->z);
    }
}

OPAQUE static void visit(int row)
{
    visits += row;
}

OPAQUE static void carried(void)
{
    double x = bodies[ROWS - 1].x;
    double y = bodies[ROWS - 1].y;
    for (int i = 0; i < ROWS; i++) {
        double next_x = bodies[i].x;
        double next_y = bodies[i].y;
        visit(i);
        bodies[i].x = y;
        bodies[i].y = x;
        x = next_x;
        y = next_y;
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    void (*part)(void) = !strcmp(argv[1], "fields")      ? fields
                         : !strcmp(argv[1], "arguments") ? arguments
                         : !strcmp(argv[1], "carried")   ? carried
                                                         : NULL;
    CHECK(part);

    for (int i = 0; i < ROWS; i++)
        bodies[i] = (Body){i, 2 * i, 3 * i, 4 * i};
    for (int steps = atoi(argv[2]); steps > 0; steps--)
        part();

    uint64_t hash = visits;
    for (int i = 0; i < ROWS; i++)
        hash = mix(hash, bodies[i].x + 3 * bodies[i].y + 5 * bodies[i].z + 7 * bodies[i].mass);
    printf("%016lx\n", hash);
    return 0;
}
