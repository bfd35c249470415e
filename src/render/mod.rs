//! Drives one device through a render: its memory, its launches, and the convergence checks between them.

mod job;
mod memory;
mod pacing;
mod probes;
mod progress;
mod renderer;
mod split;
mod stage;

pub use job::{Job, Schedule, Split};
pub use memory::OutOfMemory;
pub use progress::{Check, End, Progress, StageWork};
pub use renderer::Renderer;
pub use stage::{Stage, scene_features};
