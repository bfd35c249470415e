//! Notices when some files have changed, and have then stayed as they are.
//!
//! It polls. An export takes many writes over several folders, and network drives report none of them.

use std::path::PathBuf;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender};

use crate::files::Stamp;

const INTERVAL: Duration = Duration::from_millis(200);

/// It watches until it is dropped.
pub struct FileWatch {
    pub known: Vec<(PathBuf, Stamp)>,
    _keeps_running: Sender<()>,
}

impl FileWatch {
    pub fn start(known: Vec<(PathBuf, Stamp)>, on_change: impl Fn() + Send + 'static) -> Self {
        let (keeps_running, dropped) = crossbeam_channel::bounded(0);
        let (paths, first): (Vec<PathBuf>, Vec<Stamp>) = known.iter().cloned().unzip();
        std::thread::spawn(move || {
            let mut last = first.clone();
            while !paths.is_empty() && dropped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let now: Vec<Stamp> = paths.iter().map(|path| Stamp::of(path)).collect();
                if now == last && now != first {
                    on_change();
                }
                last = now;
            }
        });
        Self { known, _keeps_running: keeps_running }
    }
}
