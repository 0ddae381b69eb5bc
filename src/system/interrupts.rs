//! Putting off an interrupt while there are files to clean up.
//!
//! Results stay in memory until they are whole, so this is needed only around writing one, `as` and `ld`.

#![expect(unsafe_code, reason = "the standard library cannot catch a signal and then restore its former action")]

use std::ffi::c_int;
use std::sync::atomic::{AtomicI32, Ordering};

const SIGNALS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGXFSZ];

static CAUGHT: AtomicI32 = AtomicI32::new(0);

extern "C" fn remember(signal: c_int) {
    CAUGHT.store(signal, Ordering::Relaxed);
}

/// While this lives, a signal that would end the process waits. Programs that are started meanwhile get it at once.
pub struct Deferred([libc::sighandler_t; SIGNALS.len()]);

pub fn defer() -> Deferred {
    // SAFETY: the handler only stores to an atomic.
    Deferred(SIGNALS.map(|signal| unsafe {
        let former = libc::signal(signal, remember as extern "C" fn(c_int) as libc::sighandler_t);
        if former == libc::SIG_IGN {
            libc::signal(signal, former);
        }
        former
    }))
}

impl Drop for Deferred {
    fn drop(&mut self) {
        for (signal, former) in SIGNALS.into_iter().zip(self.0) {
            // SAFETY: `former` is what `signal` returned for this signal.
            unsafe { libc::signal(signal, former) };
        }
        let caught = CAUGHT.swap(0, Ordering::Relaxed);
        if caught != 0 {
            // SAFETY: raising a signal has no precondition.
            unsafe { libc::raise(caught) };
        }
    }
}
