__seg_fs __seg_gs int both; // error: incompatible address space qualifiers '__seg_fs' and '__seg_gs'
struct holder { __seg_gs int member; }; // error: '__seg_gs' specified for structure field 'member'
void takes(__seg_fs int value); // error: '__seg_fs' specified for parameter 'value'
void generic(const void *);

long misuse(__seg_gs int *far, __seg_fs int *other, int *near, int choice) {
    __seg_gs int local; // error: '__seg_gs' specified for auto variable 'local'
    near = far; // error: assignment from pointer to non-enclosed address space
    __seg_gs void *any = other; // error: initialization from pointer to non-enclosed address space
    generic(far); // error: passing argument 1 of 'generic' from pointer to non-enclosed address space
    (void)(choice ? far : near); // error: pointers to disjoint address spaces used in conditional expression
    (void)(far == near); // error: comparison of pointers to disjoint address spaces
    (void)(__seg_gs int){1}; // error: compound literal qualified by address-space qualifier

    far = (void *)0;
    near = (int *)far;
    return far == (void *)0;
}
