// status: 1
volatile int sink;

_Noreturn static void stop(void) {
    sink = 1;
} // report: execution reached an unreachable program point

int main(void) { stop(); }
