# A comma with no quoted flags after it is part of a section's name, in C, in IR and under -flto.
echo '__attribute__((section("DATA,table"))) int x = 1; int main(void) { return --x; }' >comma.c
weft -O2 --emit-ir comma.c -o comma.wir
weft -S comma.c
for input in comma.c comma.wir comma.s; do
    quiet weft -O2 -flto $input -o program
    ./program
    readelf -SW program >sections
    has DATA,table sections
done

# In IR any text is a name. In C a directive that Weft cannot follow is refused.
sed 's/DATA,table/pool,\\22axG\\22/' comma.wir >odd.wir
quiet weft -c odd.wir
sed 's/DATA,table/pool,\\"axG\\"/' comma.c >odd.c
refuses 'is not supported' weft -c odd.c
