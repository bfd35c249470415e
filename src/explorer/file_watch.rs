//! Notices when some files have changed, and have then stayed as they are.
//!
//! It polls. An export takes many writes over several folders, and network drives report none of them.

use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, Sender};

use crate::shot::JobFiles;

const INTERVAL: Duration = Duration::from_millis(200);

/// It watches until it is dropped.
pub struct FileWatch {
    pub known: JobFiles,
    _keeps_running: Sender<()>,
}

impl FileWatch {
    pub fn start(known: JobFiles, on_change: impl Fn() + Send + 'static) -> Self {
        let (keeps_running, dropped) = crossbeam_channel::bounded(0);
        let first = known.clone();
        std::thread::spawn(move || {
            let mut last = first.clone();
            while first != JobFiles::default() && dropped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let now = first.stamped_again();
                if now == last && now != first {
                    on_change();
                }
                last = now;
            }
        });
        Self { known, _keeps_running: keeps_running }
    }
}
