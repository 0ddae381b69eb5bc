//! The temporary files and folders that exist at this moment.
//!
//! Their owners remove them. This list is for the two ends that run no destructor: a panic, and exhausted memory.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Keeps a path on the list while it lives.
pub struct Listed(PathBuf);

pub fn list(path: &Path) -> Listed {
    if let Ok(mut paths) = PATHS.lock() {
        paths.push(path.to_owned());
    }
    Listed(path.to_owned())
}

impl Drop for Listed {
    fn drop(&mut self) {
        if let Ok(mut paths) = PATHS.lock() {
            paths.retain(|path| *path != self.0);
        }
    }
}

pub fn remove_all() {
    // The thread that failed may hold the lock.
    let Ok(paths) = PATHS.try_lock() else { return };
    for path in paths.iter() {
        _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
    }
}
