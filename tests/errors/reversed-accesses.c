#pragma scalar_storage_order big-endian
struct record { long double extended; _Atomic int counter; } record = {0};
double use(void) {
    record.counter++; // error: an atomic object with reverse storage order is not supported
    return record.extended; // error: reverse storage order for 'long double' is not supported
}
