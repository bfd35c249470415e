//! Notices saves anywhere under the kernel folder.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use crossbeam_channel::Receiver;
use crossbeam_channel::RecvTimeoutError::Disconnected;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use super::KernelTree;

/// One save is several events, and the file is empty or missing in between. Read it once they have stopped.
const QUIET: Duration = Duration::from_millis(60);
/// Something that keeps writing in the folder, such as a log, must not hold a reload back for ever.
const LONGEST_WAIT: Duration = Duration::from_secs(1);
/// How often to look for a folder that has gone, since nothing can watch it.
const LOOK_AGAIN: Duration = Duration::from_millis(300);

/// Watches until it is dropped. It watches folders, since a save by renaming would end the watch on a file.
pub struct TreeWatcher {
    _watcher: Arc<Mutex<RecommendedWatcher>>,
}

impl TreeWatcher {
    pub fn start(folder: &Path, on_save: impl Fn(Result<KernelTree>) + Send + 'static) -> Result<Self> {
        let (changed, changes) = crossbeam_channel::bounded(1);
        let start = || -> notify::Result<RecommendedWatcher> {
            let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
                // Reading the files is an event too.
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    changed.try_send(()).ok();
                }
            })?;
            watcher.watch(folder, RecursiveMode::Recursive)?;
            Ok(watcher)
        };
        let watcher = Arc::new(Mutex::new(start().with_context(|| format!("Cannot watch {folder:?} for saves"))?));

        let (folder, shared) = (folder.to_owned(), Arc::downgrade(&watcher));
        std::thread::spawn(move || {
            // The folder may have been replaced whole, which ends the watch on the old one.
            let watch_again = || Some(shared.upgrade()?.lock().ok()?.watch(&folder, RecursiveMode::Recursive).is_ok());
            let mut is_watched = true;
            while if is_watched {
                changes.recv().is_ok()
            } else {
                changes.recv_timeout(LOOK_AGAIN) != Err(Disconnected)
            } {
                wait_for_quiet(&changes);
                is_watched = watch_again() == Some(true);
                on_save(KernelTree::read(&folder));
            }
        });
        Ok(Self { _watcher: watcher })
    }
}

fn wait_for_quiet(changes: &Receiver<()>) {
    let start = std::time::Instant::now();
    while changes.recv_timeout(QUIET).is_ok() && start.elapsed() < LONGEST_WAIT {}
}
