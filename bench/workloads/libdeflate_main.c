#include "codec.h"
#include "libdeflate.h"

/* The zlib format has an Adler-32, so the CRC-32 is computed apart. */
static uint32_t packed_crc;

static size_t pack(void *out, size_t room, void *in, size_t size, int level)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    CHECK(compressor);
    size_t written = libdeflate_zlib_compress(compressor, in, size, out, room);
    CHECK(written > 0);
    libdeflate_free_compressor(compressor);
    packed_crc = libdeflate_crc32(0, in, size);
    return written;
}

static size_t unpack(void *out, size_t room, void *in, size_t size)
{
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    size_t written;
    CHECK(decompressor);
    CHECK(libdeflate_zlib_decompress(decompressor, in, size, out, room, &written) == LIBDEFLATE_SUCCESS);
    libdeflate_free_decompressor(decompressor);
    CHECK(libdeflate_crc32(0, out, written) == packed_crc);
    return written;
}
