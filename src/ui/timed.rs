//! A measurement on a thread of its own. The render is paused meanwhile, and only one runs at a time.

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, TryRecvError};
use eframe::egui::{Button, ProgressBar, Ui};

use super::session::Session;
use super::widgets::theme;

type OnProgress<'a, T> = &'a mut dyn FnMut(Option<&T>) -> Result<()>;

pub struct Timed<T> {
    /// Dropping the receiver stops the work. The flag is whether the render was paused before it.
    running: Option<(Receiver<Result<Option<T>>>, bool)>,
    pub latest: Option<T>,
}

impl<T> Default for Timed<T> {
    fn default() -> Self {
        Self { running: None, latest: None }
    }
}

impl<T: Clone + Send + 'static> Timed<T> {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn start(&mut self, session: &mut Session, work: impl FnOnce(OnProgress<T>) -> Result<T> + Send + 'static) {
        let ((sender, news), wake) = (crossbeam_channel::unbounded(), session.waker());
        std::thread::spawn(move || {
            let outcome = work(&mut |latest| {
                sender.send(Ok(latest.cloned())).map_err(|_| anyhow!("It was stopped."))?;
                // Drawing takes time from the device, so the window wakes only for news.
                latest.into_iter().for_each(|_| wake());
                Ok(())
            });
            sender.send(outcome.map(Some)).ok();
            drop(sender);
            wake();
        });
        let was_paused = std::mem::replace(&mut session.request.is_paused, true);
        (self.running, self.latest, session.is_timing) = (Some((news, was_paused)), None, true);
    }

    /// At the start of a frame.
    pub fn receive(&mut self, session: &mut Session) {
        while let Some((news, _)) = &self.running {
            match news.try_recv() {
                Ok(Ok(latest)) => self.latest = latest.or(self.latest.take()),
                Ok(Err(error)) => session.report(Err(error)),
                Err(TryRecvError::Empty) => return,
                Err(TryRecvError::Disconnected) => self.stop(session),
            }
        }
    }

    pub fn stop(&mut self, session: &mut Session) {
        if let Some((_, was_paused)) = self.running.take() {
            (session.request.is_paused, session.is_timing) = (was_paused, false);
        }
    }

    /// A button that becomes Stop while the work runs. Returns whether to start it.
    pub fn button(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        label: &str,
        help: &str,
        obstacle: Option<&str>,
    ) -> bool {
        if self.is_running() {
            if ui.button("Stop").on_hover_text("Ends the measurement.").clicked() {
                self.stop(session);
            }
            return false;
        }
        let no_device = session.status.device.is_none().then_some("There is no device.");
        let obstacle = obstacle.or(no_device).or(session.is_timing.then_some("Another measurement is running."));
        let button = ui.add_enabled(obstacle.is_none(), Button::new(label));
        button.on_hover_text(help).on_disabled_hover_text(obstacle.unwrap_or_default()).clicked()
    }
}

pub fn progress_bar(ui: &mut Ui, runs: Option<[usize; 2]>) {
    let [done, all] = runs.unwrap_or([0, 1]);
    ui.add(ProgressBar::new(done as f32 / all as f32).desired_height(theme::GAP).fill(theme::ACCENT));
}
