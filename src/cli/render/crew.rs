//! Whoever takes a render's samples: one device, or several. They decide nothing else.

use std::sync::Arc;

use anyhow::Result;
use serde_json::Value;

use crate::explorer::Status;
use crate::farm::checkpoint::Resumable;
use crate::render::Progress;
use crate::worker::Frame;

pub struct News {
    /// Of the device, or of the first that was ready.
    pub status: Status,
    pub progress: Progress,
    pub ending: Option<Ending>,
}

pub enum Ending {
    Finished(Arc<Frame>),
    /// With the picture so far, if there is one.
    Stopped(Option<Arc<Frame>>),
}

pub trait Crew {
    /// What its checkpoints hold.
    type State: Resumable;

    /// Waits for a moment at most. Each finished picture is news only once.
    fn news(&mut self) -> Result<News>;

    /// Its state, when a checkpoint is due and when it has stopped.
    fn state_to_keep(&mut self) -> Option<Arc<Self::State>>;

    fn stop(&mut self);

    /// Says who has rendered the picture, and returns their names. It may add to the report's fields.
    fn credit(&self, status: &Status, report: &mut Value) -> String;
}
