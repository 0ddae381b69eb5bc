// status: 1
volatile int choice = 2;

int main(void) {
    switch (choice) {
    case 0:
        return 0;
    case 1:
        return 2;
    default:
        __builtin_unreachable(); // report: execution reached an unreachable program point
    }
}
