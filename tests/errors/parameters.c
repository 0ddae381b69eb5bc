typedef int action(void);
void repeated(int a, const char *a); // error: redefinition of parameter 'a'
void late_void(int a, void); // error: 'void' must be the only parameter
void const_void(const void); // error: 'void' as only parameter may not be qualified
void too_long(long long long a); // error: 'long long long' is too long
void unsigned_double(unsigned long double a); // error: invalid combination of type specifiers
void restricted(action *restrict a); // error: invalid use of 'restrict'
void unknown(const missing *a); // error: unknown type name 'missing'
