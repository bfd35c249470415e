//! The history of this run's saves.

use std::sync::Arc;

use glam::Vec3;

use super::kernels::Runnable;
use crate::abi::{Kernel, View};
use crate::device::DeviceInfo;
use crate::image::Picture;
use crate::source::Edits;
use crate::worker::Frame;

const MOST_SAVES: usize = 200;
/// Pictures are most of a save's memory.
const MOST_THUMBNAILS: usize = 30;
const THUMBNAIL_SIDE: u32 = 96;
/// Each of a thumbnail's pixels is the mean of this many a side.
const TAPS: u32 = 3;

/// A version of the kernels, and its latest render.
#[derive(Clone, Debug)]
pub struct Save {
    /// From 0, for the kernels that the run started with.
    pub number: usize,
    pub edits: Edits,
    pub before: Edits,
    /// The names of the files that differ between those two.
    pub files: String,
    hash: String,
    pub thumbnail: Option<Arc<Picture>>,
    pub samples: u32,
    pub noise: Option<f32>,
    /// Neither is taken from a debug build.
    pub samples_per_second: Option<f64>,
    pub registers: Option<u64>,
    /// The device and the size of that render.
    pub conditions: String,
    /// The last film that a debug build has worked on.
    debugged_film: Option<u64>,
}

pub(super) fn note(saves: &mut Vec<Save>, running: &Runnable, frame: &Frame, device: &DeviceInfo) {
    let (recipe, build) = &**running;
    if saves.last().is_none_or(|last| last.hash != recipe.tree.hash()) {
        let (number, before) = saves.last().map_or((0, Edits::default()), |last| (last.number + 1, last.edits.clone()));
        saves.drain(..saves.len().saturating_sub(MOST_SAVES));
        saves.iter_mut().rev().skip(MOST_THUMBNAILS - 1).for_each(|save| save.thumbnail = None);
        saves.push(Save {
            number,
            edits: recipe.tree.edits(),
            files: Vec::from_iter(recipe.tree.changed_files(&before.tree())).join(", "),
            hash: recipe.tree.hash().to_owned(),
            before,
            thumbnail: None,
            samples: 0,
            noise: None,
            samples_per_second: None,
            registers: None,
            conditions: String::new(),
            debugged_film: None,
        });
    }
    let Some(save) = saves.last_mut().filter(|_| frame.paint.is_none()) else { return };
    (save.samples, save.noise) = (frame.progress.most_samples, frame.noise);
    if frame.view == View::COMBINED {
        save.thumbnail = Some(Arc::new(thumbnail(&frame.picture)));
    }
    let conditions = format!("{} x {} on {}", frame.picture.width, frame.picture.height, device.label());
    if std::mem::replace(&mut save.conditions, conditions) != save.conditions {
        (save.samples_per_second, save.registers) = (None, None);
    }
    if recipe.is_debug {
        save.debugged_film = Some(frame.film);
    } else if save.debugged_film != Some(frame.film) {
        let registers = |kernel: Kernel| build.figures.as_ref()?.entries.get(&*kernel.name)?.registers;
        save.registers = recipe
            .schema
            .pipeline
            .path_kernels(recipe.features_on, recipe.split)
            .into_iter()
            .filter_map(registers)
            .max();
        save.samples_per_second = Some(frame.progress.mean_speed());
    }
}

fn thumbnail(picture: &Picture) -> Picture {
    let step = picture.width.max(picture.height).div_ceil(THUMBNAIL_SIDE);
    Picture::from_fn(picture.width.div_ceil(step), picture.height.div_ceil(step), |x, y| {
        let along = |start: u32, tap: u32, length: u32| (start * step + tap * step / TAPS).min(length - 1);
        let tap =
            |index: u32| picture.at(along(x, index % TAPS, picture.width), along(y, index / TAPS, picture.height));
        (0..TAPS * TAPS).map(tap).sum::<Vec3>() / (TAPS * TAPS) as f32
    })
}
