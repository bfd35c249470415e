//! The small pictures of the user's own presets. They are in the cache, by the preset's path.

use std::path::{Path, PathBuf};

use anyhow::Result;
use image::imageops::FilterType;
use image::{DynamicImage, ImageFormat, RgbaImage};

use crate::abi::View;
use crate::files::{self, Folders};
use crate::ui::picture::presenter::flatten;
use crate::ui::session::Session;

pub const SIZE: [u32; 2] = [320, 180];
/// An opened preset's is taken once its picture has this many samples.
const ENOUGH_SAMPLES: u32 = 16;

pub fn file_of(preset: &Path, folders: &Folders) -> PathBuf {
    let name = blake3::hash(std::path::absolute(preset).unwrap_or_default().as_os_str().as_encoded_bytes()).to_hex();
    folders.cache.join("thumbnails").join(format!("{}.jpg", &name[..24]))
}

/// Of what the window shows. A preset can do without one, so a failure is not reported.
pub fn keep(session: &Session, preset: &Path) {
    let Some(frame) = session.status.frame.clone().filter(|frame| frame.view == View::COMBINED) else { return };
    let (file, display, backdrop) =
        (file_of(preset, &session.config.folders), frame.display(&session.settings), session.status.backdrop.clone());
    let write = move || -> Result<()> {
        let pixels = flatten(&frame.picture, display, backdrop.as_deref()).into_flattened();
        let whole = DynamicImage::from(
            RgbaImage::from_raw(frame.picture.width, frame.picture.height, pixels).unwrap_or_default(),
        );
        let mut bytes = std::io::Cursor::new(Vec::new());
        whole
            .resize_to_fill(SIZE[0], SIZE[1], FilterType::Triangle)
            .into_rgb8()
            .write_to(&mut bytes, ImageFormat::Jpeg)?;
        files::write_own_file(&file, bytes.get_ref())
    };
    session.in_background(write, |_, _| ());
}

/// Gives an opened preset its thumbnail. `taken_of` is the film that last gave one.
pub fn follow(session: &Session, taken_of: &mut u64) {
    let status = &session.status;
    let is_clean = status.frame.as_ref().is_some_and(|frame| {
        frame.film == status.film && (frame.progress.samples >= ENOUGH_SAMPLES || status.finished_frame().is_some())
    });
    if let Some(path) = &session.work().path
        && is_clean
        && *taken_of != status.film
        && status.activity.is_none()
        && session.is_current()
        && !session.work().is_unsaved()
    {
        *taken_of = status.film;
        keep(session, path);
    }
}
