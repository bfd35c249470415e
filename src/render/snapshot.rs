//! A render as it stands between two launches. Going on from it gives the same picture as never stopping.

use serde::{Deserialize, Serialize};

use super::{Check, Progress};
use crate::abi::Buffer;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub position: Position,
    /// One for each of [`Self::BUFFERS`].
    pub contents: Vec<Bytes>,
}

/// Checkpoints store this, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub progress: Progress,
    pub checks: Vec<Check>,
    /// The samples of the pass under way, and how many of the listed pixels have had them.
    pub pass: Option<(u32, u32)>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Bytes(#[serde(with = "crate::pod_bytes")] pub Vec<u8>);

impl Snapshot {
    pub const BUFFERS: [Buffer; 5] =
        [Buffer::Film, Buffer::FilmAlpha, Buffer::FirstHits, Buffer::PixelFlags, Buffer::PixelList];
}
