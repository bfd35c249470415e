//! Undo and redo. A step is all that changed between two moments at which no button was held.

use std::time::{Duration, Instant};

use super::session::Session;
use crate::settings::{Preset, Work};

const MOST_STEPS: usize = 1000;
/// Turns of the wheel that follow one another this closely are one step.
const SAME_GESTURE: Duration = Duration::from_millis(400);

pub struct History {
    steps: Vec<Work>,
    at: usize,
    last_scrolled: Option<Instant>,
}

/// The device is a choice of this machine, and no edit.
fn edits_of(session: &Session) -> Work {
    let work = session.work();
    Work { preset: Preset { device: None, ..work.preset }, ..work }
}

impl History {
    pub fn new(session: &Session) -> Self {
        Self { steps: vec![edits_of(session)], at: 0, last_scrolled: None }
    }

    /// At the end of a frame in which no button is held.
    pub fn record(&mut self, session: &Session, is_scrolling: bool) {
        let work = edits_of(session);
        if session.before_opening.is_some() || work == self.steps[self.at] {
            return;
        }
        let goes_on = is_scrolling && self.last_scrolled.is_some_and(|last| last.elapsed() < SAME_GESTURE);
        self.last_scrolled = is_scrolling.then(Instant::now);
        self.follow_save(&work);
        if goes_on || work.preset == self.steps[self.at].preset {
            self.steps[self.at] = work;
            return;
        }
        self.steps.truncate(self.at + 1);
        self.steps.push(work);
        self.steps.drain(..self.steps.len().saturating_sub(MOST_STEPS));
        self.at = self.steps.len() - 1;
    }

    /// Saving is no edit either, and every step of the work then belongs to the new file.
    fn follow_save(&mut self, work: &Work) {
        let last = self.steps[self.at].clone();
        let renamed = |preset: &Preset| Preset {
            name: work.preset.name.clone(),
            description: work.preset.description.clone(),
            ..preset.clone()
        };
        if work.path.is_some() && !work.is_unsaved() && renamed(&last.preset) == work.preset {
            for step in self.steps.iter_mut().filter(|step| step.is_of_the_same_file(&last)) {
                *step = Work { preset: renamed(&step.preset), ..work.clone() };
            }
        }
    }

    /// By -1 or 1.
    pub fn can_step(&self, by: isize) -> bool {
        self.at.checked_add_signed(by).is_some_and(|to| to < self.steps.len())
    }

    pub fn step(&mut self, by: isize, session: &mut Session) {
        // What is still being opened has no step yet.
        if let Some(before) = session.before_opening.take_if(|_| by < 0) {
            return session.take_up(before);
        }
        if !self.can_step(by) {
            return;
        }
        (self.at, self.last_scrolled) = (self.at.wrapping_add_signed(by), None);
        let mut work = self.steps[self.at].clone();
        // The file holds what was saved last, whichever step this is.
        if work.path.is_some() && work.path == session.preset_path {
            work.origin = session.origin.clone();
        }
        work.preset.device = session.request.preset.device.clone();
        if !work.is_of_the_same_file(&session.work()) {
            session.set_aside(session.work());
        }
        session.take_up(work);
    }
}
