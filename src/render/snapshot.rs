//! A render as it stands between two launches. Going on from it gives the same picture as never stopping.

use serde::{Deserialize, Serialize};

use super::{Check, Progress};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub position: Position,
    /// One for each of [`Position::buffers`].
    pub contents: Vec<Bytes>,
}

/// Checkpoints store this, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub progress: Progress,
    pub checks: Vec<Check>,
    /// The samples of the pass under way, and how many of the listed pixels have had them.
    pub pass: Option<(u32, u32)>,
    /// The names of the buffers that are stored with it.
    #[serde(default = "buffers_of_the_first_format")]
    pub buffers: Vec<String>,
}

fn buffers_of_the_first_format() -> Vec<String> {
    ["film", "film_alpha", "first_hits", "pixel_flags", "pixel_list"].map(str::to_owned).into()
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Bytes(#[serde(with = "crate::pod_bytes")] pub Vec<u8>);

impl Snapshot {
    /// Each with its name.
    pub fn buffers(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.position.buffers.iter().zip(&self.contents).map(|(name, bytes)| (name.as_str(), &bytes.0[..]))
    }
}
