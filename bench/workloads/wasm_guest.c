/* What the WebAssembly module exports beside LZ4 itself. Both return the number of bytes written. */
#include "lz4frame.h"

size_t pack(void *out, size_t room, void *in, size_t size, int level)
{
    LZ4F_preferences_t preferences = {.compressionLevel = level};
    preferences.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
    return LZ4F_compressFrame(out, room, in, size, &preferences);
}

size_t unpack(void *out, size_t room, void *in, size_t size)
{
    LZ4F_dctx *context;
    LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
    size_t left = LZ4F_decompress(context, out, &room, in, &size, NULL);
    LZ4F_freeDecompressionContext(context);
    return left ? 0 : room;
}
