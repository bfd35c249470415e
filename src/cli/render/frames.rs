//! `render --frames`: one file for each frame, from one reading of the scene.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const LAST_FRAME: u32 = 1_000_000;

pub fn parse(text: &str) -> Result<RangeInclusive<u32>> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let frames = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
    frames
        .filter(|frames| !frames.is_empty() && *frames.end() <= LAST_FRAME)
        .context("give FIRST-LAST, such as 1-48, from 0 to 1000000")
}

/// The last run of `#` in the file's name becomes the number, with zeros before it.
pub fn numbered(pattern: &Path, frame: u32) -> Result<PathBuf> {
    let name = pattern.file_name().unwrap_or_default().to_string_lossy();
    let (head, tail) = name.split_at(name.rfind('#').map_or(0, |last| last + 1));
    let stem = head.trim_end_matches('#');
    ensure!(!head.is_empty(), "{pattern:?} has no place for a frame's number. Put # signs in it, as in f####.png.");
    Ok(pattern.with_file_name(format!("{stem}{frame:0width$}{tail}", width = head.len() - stem.len())))
}

/// The first line of the note in a finished frame.
pub fn heading(job_id: &str) -> String {
    format!("# Frame of job {job_id}\n")
}
