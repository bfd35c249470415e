//! Drives one device through a render: its memory, its launches, and the convergence checks between them.

mod declared;
mod findings;
mod job;
mod memory;
mod own_light;
mod pacing;
mod probes;
mod progress;
mod renderer;
mod replay;
mod snapshot;
mod split;
mod stage;
pub mod trial;

pub use findings::Findings;
pub use job::{Job, Schedule, Split};
pub use own_light::lit_view;
pub use progress::{Check, End, Progress, StageWork, StageWorks, millions, samples_text};
pub use renderer::{PixelValues, Renderer};
pub use replay::{Focus, PATTERN_DRAWS, PATTERN_SAMPLES, Recording, brightest_first, brightness};
pub use snapshot::{Bytes, Position, Snapshot};
pub use stage::{Stage, scene_features};
