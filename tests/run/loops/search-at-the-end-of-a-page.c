// A search does not read the link that it does not follow, where that lies in a page which is not mapped.
// not interpreted: it maps pages
#include <stddef.h>
#include <stdlib.h>
#include <sys/mman.h>

struct node { long key; struct node *left, *right; };

__attribute__((noipa)) static int depth(struct node *node, long key) {
    int steps = 0;
    for (; node && node->key != key; steps++) node = key < node->key ? node->left : node->right;
    return steps;
}

int main(void) {
    char *pages = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + 4096, 4096, PROT_NONE)) abort();

    struct node *last = (struct node *)(pages + 4096 - offsetof(struct node, right));
    struct node low = {1}, high = {20}, root = {10, last, &high};
    last->key = 5;
    last->left = &low;
    if (depth(&root, 1) != 2 || depth(&root, 0) != 3 || depth(&root, 20) != 1) abort();
}
