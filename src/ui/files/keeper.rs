//! Writes the open work to disk soon after each change, and when the window closes.

use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::Sender;

use crate::settings::KeptWork;
use crate::ui::session::Session;

const QUIET: Duration = Duration::from_millis(500);

pub struct Keeper {
    latest: KeptWork,
    writer: Option<(Sender<KeptWork>, JoinHandle<()>)>,
}

impl Keeper {
    /// Once this window's work is on disk, `resumed` and whatever holds nothing unsaved are no longer needed.
    pub fn start(session: &Session, resumed: Option<KeptWork>) -> Self {
        let (folders, log) = (session.config.folders.clone(), session.config.launcher.log.clone());
        let mut spent: Vec<KeptWork> =
            KeptWork::all(&folders).into_iter().filter(|kept| !kept.work.is_unsaved()).chain(resumed).collect();
        let (changes, changed) = crossbeam_channel::unbounded::<KeptWork>();
        let thread = std::thread::spawn(move || {
            while let Ok(first) = changed.recv() {
                let latest = std::iter::from_fn(|| changed.recv_timeout(QUIET).ok()).last().unwrap_or(first);
                match latest.write() {
                    Ok(()) => spent.drain(..).for_each(|kept| kept.discard()),
                    Err(error) => log(&format!("Unsaved changes will not be kept. {error:#}")),
                }
            }
        });
        let latest = KeptWork { file: KeptWork::new_file(&folders), kernel_folder: None, work: session.work().clone() };
        changes.send(latest.clone()).ok();
        Self { latest, writer: Some((changes, thread)) }
    }

    pub fn file(&self) -> &std::path::Path {
        &self.latest.file
    }

    pub fn follow(&mut self, session: &Session) {
        let kernel_folder = session.request.kernel_folder.as_ref().and_then(|folder| std::path::absolute(folder).ok());
        let now = KeptWork { file: self.latest.file.clone(), kernel_folder, work: session.work().clone() };
        if now != self.latest && session.opening.is_none() {
            self.latest = now;
            self.writer.iter().for_each(|(changes, _)| _ = changes.send(self.latest.clone()));
        }
    }
}

impl Drop for Keeper {
    /// It writes once more, so that the window that closed last is the one to be resumed.
    fn drop(&mut self) {
        if let Some((changes, thread)) = self.writer.take() {
            changes.send(self.latest.clone()).ok();
            drop(changes);
            thread.join().ok();
        }
    }
}
