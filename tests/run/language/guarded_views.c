// A read that is never reached may have the wrong type. Reads of the right type learn nothing from it.
#define OPAQUE __attribute__((noipa))

struct circle { long id, radius; };
struct square { double angle; long side; };
struct circle shape;

OPAQUE void redraw(void) {}

static long weigh(void *any, const int *is_square, int count) {
    long total = 0;
    int i = 0;
    do {
        if (is_square[i]) total += ((struct square *)any)->side;
        total *= 3;
    } while (++i < count);
    return total;
}

OPAQUE long resize(struct circle *circle, const int *is_square, int count, int size) {
    if (size > 5) {
        redraw();
        shape.radius = 1;
    } else {
        shape.radius = size;
    }
    circle->radius = 20;
    long weight = weigh(&shape, is_square, count);
    if (weight == 77) {
        redraw();
        shape.radius = 3;
    }
    return shape.radius + weight;
}

int main(void) { return resize(&shape, (int[4]){0}, 4, 0) != 20; }
