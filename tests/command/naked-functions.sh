# No option adds code to a naked function, and one that needs a frame is refused.
echo '__attribute__((naked)) int bare(int x, double y) { __asm__("ret"); }' > bare.c
for flags in -O0 -Og '-O2 -g' '-pg -mstackrealign' '--coverage -finstrument-functions' -fsanitize=thread,undefined \
    '-fsanitize=address -fzero-call-used-regs=all'; do
    weft $flags -ffunction-sections -c bare.c
    objcopy -O binary -j .text.bare bare.o bare.bin
    prints ' c3 0f 0b' od -An -tx1 bare.bin
done

echo 'void fill(char *); __attribute__((naked)) void framed(void) { char buffer[64]; fill(buffer); }' > framed.c
refuses "a naked function that needs a stack frame is not supported" weft -c framed.c
