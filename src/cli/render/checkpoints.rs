//! Finds, renews and removes one job's checkpoint.

use std::path::{Path, PathBuf};

use anyhow::Result;
use indicatif::ProgressBar;

use crate::cli::inspect;
use crate::explorer::Status;
use crate::farm::Job;
use crate::farm::checkpoint::{self, Resumable};
use crate::scene::SceneFile;

pub struct Checkpoints {
    pub job: Job,
    picture: PathBuf,
    /// Tells apart the renders of one job that keep different things.
    share: String,
    /// Once there is one on disk.
    file: Option<PathBuf>,
}

impl Checkpoints {
    pub fn new(job: Job, picture: &Path, share: String) -> Self {
        Self { job, picture: picture.to_owned(), share, file: None }
    }

    pub fn job_id(&mut self, status: &Status) -> Result<String> {
        self.job.id(used_files(status))
    }

    /// Files may be saved again during a render, so the job is told early. But a short render has no use for it.
    pub fn note_the_job(&mut self, status: &Status, seconds_rendered: f64) {
        if seconds_rendered > 1.0 {
            self.job_id(status).ok();
        }
    }

    fn path(&mut self, used: &[SceneFile]) -> Result<PathBuf> {
        Ok(checkpoint::path_for(&self.picture, &(self.job.id(used)? + &self.share)))
    }

    pub fn resume<T: Resumable>(&mut self) -> Result<Option<T>> {
        // Telling the job takes a reading of the scene.
        let others = checkpoint::all_for(&self.picture);
        if others.is_empty() {
            return Ok(None);
        }
        let path = self.path(&inspect::summarise(&self.job.request.preset, self.job.shot.settings.schema())?.files)?;
        if !path.exists() {
            others.iter().for_each(|other| self.pass_over(other));
            return Ok(None);
        }
        let render: T = checkpoint::read(&path)?;
        tell!("Resuming from {path:?}, at {} samples.", render.samples());
        self.file = Some(path);
        Ok(Some(render))
    }

    fn pass_over(&self, other: &Path) {
        let whose = if checkpoint::is_of_another_release(other) {
            "was rendered by the kernels of another release, whose samples do not mix with these"
        } else {
            "is of another job, or of one device against several"
        };
        let [width, height] = self.job.shot.settings.size();
        let command = format!("kernelscope merge {other:?} --size {width}x{height} --out FILE");
        tell!("warning: The checkpoint {other:?} {whose}. It is left alone, and `{command}` gives its picture.");
    }

    /// A failure is only a warning, since the render is worth more than its checkpoint.
    pub fn keep(&mut self, render: &impl Resumable, status: &Status, bar: &ProgressBar) {
        let size = self.job.shot.settings.size();
        match self.path(used_files(status)).and_then(|path| checkpoint::write(&path, render, size).map(|()| path)) {
            Ok(path) => self.file = Some(path),
            Err(error) => bar.suspend(|| tell!("warning: No checkpoint is kept. {error:#}")),
        }
    }

    pub fn discard(&mut self) {
        self.file.take().map(std::fs::remove_file);
    }

    /// For the end of a message.
    pub fn way_to_resume(&self) -> &'static str {
        if self.file.is_some() { " Run the same command to resume." } else { "" }
    }
}

fn used_files(status: &Status) -> &[SceneFile] {
    status.scene.as_ref().map_or(&[], |(scene, _)| &scene.files)
}
