/* Copies data into the module's memory, runs its codec there, and copies the result out. */
#include "codec.h"
#include "guest.h"

static Z_guest_instance_t guest;
static u32 guest_in, guest_out;

/* The module's C library asks for files, which nothing here uses. */
typedef struct Z_wasi_snapshot_preview1_instance_t System;
u32 Z_wasi_snapshot_preview1Z_fd_close(System *system, u32 file) { abort(); }
u32 Z_wasi_snapshot_preview1Z_fd_seek(System *system, u32 file, u64 offset, u32 whence, u32 result) { abort(); }
u32 Z_wasi_snapshot_preview1Z_fd_write(System *system, u32 file, u32 pieces, u32 count, u32 result) { abort(); }

static u8 *in_guest(u32 address) { return Z_guestZ_memory(&guest)->data + address; }

static void send(const void *in, size_t size, size_t room)
{
    if (!guest_in) {
        wasm_rt_init();
        Z_guest_init_module();
        Z_guest_instantiate(&guest, NULL);
        guest_in = Z_guestZ_malloc(&guest, room);
        guest_out = Z_guestZ_malloc(&guest, room);
        CHECK(guest_in && guest_out);
    }
    memcpy(in_guest(guest_in), in, size);
}

static size_t receive(void *out, size_t room, size_t written)
{
    CHECK(written <= room);
    memcpy(out, in_guest(guest_out), written);
    return written;
}

static size_t pack(void *out, size_t room, void *in, size_t size, int level)
{
    send(in, size, room);
    return receive(out, room, Z_guestZ_pack(&guest, guest_out, room, guest_in, size, level));
}

static size_t unpack(void *out, size_t room, void *in, size_t size)
{
    send(in, size, room);
    return receive(out, room, Z_guestZ_unpack(&guest, guest_out, room, guest_in, size));
}
