// flags: -Wall
// warnings
struct __attribute__((packed)) header { char tag; int size; short parts[2]; char name[3]; };
struct __attribute__((packed, aligned(4))) padded { int first; char tag; int second; };
#pragma pack(1)
struct by_pragma { char tag; int size; };
#pragma pack()
struct __attribute__((aligned(8))) wide { int n; };
struct __attribute__((packed)) holder {
    char tag;
    struct wide inner; // warn: packed-not-aligned
}; // warn: packed-not-aligned
struct roomy { char tag; struct wide inner; };
void ints(int *), shorts(short *), anything(void *);
void members(struct header *h, struct padded *p, struct by_pragma *b) {
    ints(&h->size); // warn: address-of-packed-member
    shorts(h->parts); // warn: address-of-packed-member
    shorts(&h->parts[1]); // warn: address-of-packed-member
    anything(&h->size);
    anything(h->name);
    ints((int *)h->name);
    ints((int *)h); // warn: address-of-packed-member
    ints(&p->first);
    ints(&p->second); // warn: address-of-packed-member
    ints(&b->size);
    anything((int *)&h->size);
    int *size = &h->size; // warn: address-of-packed-member
    ints(size);
}
