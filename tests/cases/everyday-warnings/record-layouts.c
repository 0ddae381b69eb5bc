// warnings
#include <stdlib.h>
#include <string.h>
#define BIG __attribute__((scalar_storage_order("big-endian")))
struct BIG packet { short data[2]; char text[2]; };
struct plain { int n; };
union punned { struct packet packet; int n; }; // warn: scalar-storage-order
union BIG alike { struct packet packet; int n; };
void take(void *);
int use(struct packet *packet, void *raw) {
    take(packet); // warn: scalar-storage-order
    take(packet->data); // warn: scalar-storage-order
    take(&packet->data); // warn: scalar-storage-order
    packet = raw; // warn: scalar-storage-order
    take(packet->text);
    take((void *)packet);
    packet = malloc(sizeof *packet);
    memcpy(packet, raw, sizeof *packet);
    return packet->data[1];
}
struct plain BIG variable; // warn: attributes
int __attribute__((ms_struct)) number; // warn: attributes
struct __attribute__((ms_struct, gcc_struct)) both { int n; }; // warn: attributes

typedef long Counter __attribute__((aligned(4), warn_if_not_aligned(8)));
struct __attribute__((warn_if_not_aligned(8))) pair { int a, b; };
struct loose { int a, b; Counter counter; }; // warn: if-not-aligned
struct shifted { long a; int b; Counter counters[2]; }; // warn: if-not-aligned
struct holder { long a; int b; struct pair pair; }; // warn: if-not-aligned
struct own { long a; int b __attribute__((warn_if_not_aligned(16))); }; // warn: if-not-aligned
struct sound { long a; Counter counter; struct pair pair; };
struct __attribute__((aligned(8))) raised { int a, b; Counter counter; };
struct pointing { int a; Counter *pointer; };
