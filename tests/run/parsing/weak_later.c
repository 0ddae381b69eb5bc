// A function that is not defined here may be made weak after its address has been tested.
void absent(void);
static int present(void) { return (_Bool)absent; }
#pragma weak absent

int main(void) { return present(); }
