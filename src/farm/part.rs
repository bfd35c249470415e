//! One of a farm's equal shares of a picture's samples, and joining their files.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::sum::{NEEDED, Sum};
use crate::files;
use crate::image::{self, Picture};
use crate::settings::MOST_SAMPLES;
use crate::worker::{Frame, layer_name};

const RELEASE: &str = "# Release ";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    /// From 1.
    pub number: u32,
    pub count: u32,
}

impl FromStr for Part {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let part = text.split_once('/').and_then(|(number, count)| {
            Some(Self { number: number.trim().parse().ok()?, count: count.trim().parse().ok()? })
        });
        part.filter(|part| (1..=part.count).contains(&part.number) && part.count <= MOST_SAMPLES)
            .ok_or("write it as K/N, with K from 1 to N, such as 2/8")
    }
}

impl Part {
    pub fn samples(self, all: Range<u32>) -> Range<u32> {
        let end_of = |number: u32| all.start + (all.len() as u64 * u64::from(number) / u64::from(self.count)) as u32;
        end_of(self.number - 1)..end_of(self.number)
    }

    /// The first lines of its file's note.
    pub fn heading(self, job: &str) -> String {
        format!("# Part {}/{} of job {job}\n{RELEASE}{}\n", self.number, self.count, super::release())
    }

    /// With its job, and its release if it says.
    fn of_file(path: &Path) -> Result<(Self, String, Option<String>)> {
        let note =
            image::read_note(path).map_err(|cause| anyhow!("Cannot open {path:?}: {cause}."))?.unwrap_or_default();
        let heading = note.lines().next().and_then(|line| line.strip_prefix("# Part ")?.split_once(" of job "));
        let release = note.lines().nth(1).and_then(|line| line.strip_prefix(RELEASE)).map(str::to_owned);
        let read = heading.and_then(|(part, job)| Some((part.parse().ok()?, job.to_owned(), release)));
        read.with_context(|| format!("{path:?} is not a finished part. `render --part K/N` writes those."))
    }
}

/// They must be all of one job's parts, each once. Also returns the file of part 1.
pub fn merge(paths: &[PathBuf]) -> Result<(Picture, &Path)> {
    let first = paths.first().context("There are no parts.")?;
    let ((Part { count, .. }, job, release), mut found) = (Part::of_file(first)?, BTreeMap::new());
    for path in paths {
        let (part, own_job, own_release) = Part::of_file(path)?;
        ensure!(
            own_release == release,
            "{path:?} and {first:?} were rendered by the kernels of different releases, whose samples do not mix. Render all parts with one."
        );
        ensure!(
            own_job == job && part.count == count,
            "{path:?} and {first:?} are of different jobs: their scenes, settings, kernels or numbers of parts differ. Render one of them again."
        );
        if let Some(twin) = found.insert(part.number, path) {
            bail!("{twin:?} and {path:?} are both part {}. Leave one out.", part.number);
        }
    }
    let missing: Vec<String> = (1..=count)
        .filter(|number| !found.contains_key(number))
        .take(100)
        .map(|number| format!("{number}/{count}"))
        .collect();
    ensure!(missing.is_empty(), "Missing: part {}. Render each with --part, and merge again.", missing.join(", "));

    let mut sum = Sum::default();
    for path in found.values() {
        read(path)
            .and_then(|frame| sum.add(&frame))
            .map_err(|cause| anyhow!("Cannot merge {path:?}: {cause:#}. Render it again."))?;
    }
    Ok((sum.picture().context("There are no parts.")?, found[&1]))
}

fn read(path: &Path) -> Result<Frame> {
    let (names, views) = (NEEDED.map(layer_name), NEEDED);
    let names: Vec<(&str, &str)> = names.iter().map(String::as_str).zip(["X", "X", "XYZ"]).collect();
    let passes = views.into_iter().zip(image::decode_layers(&files::read_file(path)?, &names)?).collect();
    Ok(Frame { passes, ..Frame::of_light(image::read(path)?) })
}
