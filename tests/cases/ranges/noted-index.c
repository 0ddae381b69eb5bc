// An index that notes the counter lags behind it, and a bit that is set bounds the count that shifted it down.
void dead_caught_up(void), dead_beyond_byte(void);
void live_previous(void), live_first_iteration(void), live_top_bit(void), live_sign_bits(void);

int best_so_far(const int *scores, unsigned length) {
    int best = 0;
    for (int i = 0; i < (int)(length & 31); i++) {
        if (best > 28) live_previous();
        if (best > 29) dead_caught_up();
        if (best >= i) live_first_iteration();
        if (scores[i] > 0) best = i;
    }
    return best;
}

void bit_of_byte(unsigned char flags, int n) {
    if ((flags >> n) & 1) {
        if (n > 6) live_top_bit();
        if (n > 7) dead_beyond_byte();
    }
}

void bit_of_signed_byte(signed char flags, int n) {
    if (((flags >> n) & 1) && n > 7) live_sign_bits();
}
