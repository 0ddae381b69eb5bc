/* The exceptions: these calls are compiled and linked, but never made. */
#include <sys/io.h>
#include <unistd.h>

#include "check.h"

/* They need the privilege to use I/O ports, and would act on the machine. */
void use_ports(unsigned short port, void *buffer) {
    outb(inb(port), 0x80); outw(inw(port), 0x80); outl(inl(0x80), port);
    outb_p(inb_p(port), port); outw_p(inw_p(port), port); outl_p(inl_p(port), port);
    insb(port, buffer, 4); insw(port, buffer, 2); insl(port, buffer, 1);
    outsb(port, buffer, 4); outsw(port, buffer, 2); outsl(port, buffer, 1);
}

/* It asks the machine's name service. */
int find_login(size_t size) {
    char name[32];
    return getlogin_r(name, size);
}

int main(void) { SHOW(hidden_address(use_ports) != hidden_address(find_login)); }
