// flags: -std=gnu2x
struct [[packed]] plain { char c; int i; }; // warning: 'packed' attribute directive ignored
struct [[gnu::packed]] tight { char c; int i; };
struct [[__gnu__::__packed__]] also_tight { char c; int i; };
[[aligned(64)]] char byte; // warning: 'aligned' attribute directive ignored
[[naked]] void unknown_here(void); // warning: 'naked' attribute directive ignored

static_assert(sizeof(struct plain) == 8 && sizeof(struct tight) == 5 && sizeof(struct also_tight) == 5);
static_assert(__alignof__(byte) == 1);
static_assert(!__has_c_attribute(packed) && __has_c_attribute(gnu::packed) && __has_c_attribute(__nodiscard__));

[[__nodiscard__]] int result(void);
void caller(void) { result(); } // warning: ignoring return value
