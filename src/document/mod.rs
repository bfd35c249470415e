//! The user's work: a preset, the file that it belongs to, and its history. It knows nothing of the window.

mod borrowing;
mod edit;
#[cfg(test)]
mod tests;

pub use borrowing::{Parts, Subject, borrow};
pub use edit::Edit;

use std::path::Path;

use anyhow::Result;

use crate::settings::{Preset, Settings, Work};

const MOST_STEPS: usize = 1000;

pub struct Document {
    work: Work,
    /// The work before each step, the latest last, and after each step that was undone.
    earlier: Vec<Work>,
    later: Vec<Work>,
    /// Further edits join the last step, as those of one drag do.
    is_in_a_step: bool,
}

impl Document {
    pub fn new(work: Work) -> Self {
        Self { work, earlier: Vec::new(), later: Vec::new(), is_in_a_step: false }
    }

    pub fn work(&self) -> &Work {
        &self.work
    }

    pub fn preset(&self) -> &Preset {
        &self.work.preset
    }

    pub fn apply(&mut self, edit: Edit) {
        let mut work = self.work.clone();
        edit.apply_to(&mut work.preset);
        self.change_to(work);
    }

    /// The device stays, unless the preset names one. It is a step like any edit, so undo goes back to what was open.
    pub fn open(&mut self, mut work: Work) {
        work.preset.device = work.preset.device.or_else(|| self.work.preset.device.clone());
        self.change_to(work);
    }

    fn change_to(&mut self, work: Work) {
        if work == self.work {
            return;
        }
        let before = std::mem::replace(&mut self.work, work);
        if !std::mem::replace(&mut self.is_in_a_step, true) {
            self.earlier.push(before);
            self.earlier.drain(..self.earlier.len().saturating_sub(MOST_STEPS));
            self.later.clear();
        }
    }

    /// The next edit starts a step of its own. A step that has ended where it began is none.
    pub fn end_step(&mut self) {
        if std::mem::take(&mut self.is_in_a_step) {
            self.earlier.pop_if(|before| *before == self.work);
        }
    }

    /// For a file that has turned out to be bad: forgets the step under way.
    pub fn cancel_step(&mut self) {
        if self.is_in_a_step && self.undo() {
            self.later.clear();
        }
    }

    /// The device is a choice of this machine, and no edit.
    pub fn set_device(&mut self, id: &str) {
        self.work.preset.device = Some(id.to_owned());
    }

    pub fn can_undo(&self) -> bool {
        !self.earlier.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.later.is_empty()
    }

    /// Returns whether there was a step to undo.
    pub fn undo(&mut self) -> bool {
        self.end_step();
        let left = self.earlier.pop().map(|work| self.go_to(work));
        left.map(|left| self.later.push(left)).is_some()
    }

    pub fn redo(&mut self) -> bool {
        self.end_step();
        let left = self.later.pop().map(|work| self.go_to(work));
        left.map(|left| self.earlier.push(left)).is_some()
    }

    fn go_to(&mut self, mut work: Work) -> Work {
        work.preset.device.clone_from(&self.work.preset.device);
        std::mem::replace(&mut self.work, work)
    }

    /// Writes `shown`, which is the preset with its view and device pinned down. Saving is no step: every step of this work
    /// belongs to the new file from here on.
    pub fn save(&mut self, path: &Path, mut shown: Preset, settings: &Settings) -> Result<()> {
        if self.work.path.as_deref() != Some(path) {
            shown.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            // That of the preset that it grew from no longer fits.
            if shown.description == self.work.origin.description {
                shown.description.clear();
            }
        }
        shown.save(path, settings)?;

        let renamed = |preset: &Preset| Preset {
            name: shown.name.clone(),
            description: shown.description.clone(),
            ..preset.clone()
        };
        let (before, saved) = (self.work.clone(), Work::new(renamed(&self.work.preset), Some(path.to_owned())));
        for step in self.earlier.iter_mut().chain(&mut self.later) {
            if step.is_of_the_same_file(&before) {
                *step = Work { preset: renamed(&step.preset), ..saved.clone() };
            } else if step.path == saved.path {
                step.origin = saved.origin.clone();
            }
        }
        self.work = saved;
        Ok(())
    }
}
