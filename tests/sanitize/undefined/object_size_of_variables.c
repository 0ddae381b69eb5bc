// A pointer variable that is set in one place shows its object at every level.

_Thread_local int own[4], beside[8];
int small[4], large[16];
volatile int four = 4, sink;

static void redirect(int **pointer) { *pointer = large; }

int main(void) {
    int *middle = small + 1;
    sink = middle[2];
    sink = middle[3]; // report: insufficient space
    sink = middle[four]; // report: insufficient space

    int *of_thread = own;
    sink = of_thread[four - 1] + beside[four];
    sink = of_thread[four]; // report: insufficient space

    int *assigned = small;
    for (int i = 0; i < 2; i++) {
        sink = assigned[i * 8];
        assigned = large;
    }

    int *escaped = small;
    redirect(&escaped);
    sink = escaped[8];
}
