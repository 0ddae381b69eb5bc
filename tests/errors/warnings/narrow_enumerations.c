enum side { NORTH, EAST, SOUTH, WEST };
enum sign { MINUS = -1, PLUS = 1 };

struct walker {
    enum side fits : 2;
    enum side cut : 1; // warning: 'cut' is narrower than values of its type
    enum sign signed_fits : 2;
    enum sign signed_cut : 1; // warning: 'signed_cut' is narrower than values of its type
};
