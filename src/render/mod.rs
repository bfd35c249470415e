//! Drives one device through a render: its memory, its launches, and the convergence checks between them.

mod job;
mod memory;
mod pacing;
mod progress;
mod renderer;
mod stage;

pub use job::{Job, Schedule};
pub use memory::OutOfMemory;
pub use progress::{Check, End, Progress};
pub use renderer::Renderer;
pub use stage::{Stage, scene_features};
