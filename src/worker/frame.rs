//! A picture from the worker: how to show it, and how to save it.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::abi::View;
use crate::image::display::Display;
use crate::image::{self, Extras, Layer, Picture};
use crate::render::{Progress, Schedule};
use crate::settings::{Preset, Settings};

/// The layers of an EXR, with their channels. The light is among them only beside a denoised picture.
pub const PASSES: [(View, &str, &str); 10] = [
    (View::Combined, "Noisy", "RGB"),
    (View::Albedo, "Albedo", "RGB"),
    (View::Normal, "Normal", "XYZ"),
    (View::Depth, "Depth", "Z"),
    (View::Position, "Position", "XYZ"),
    (View::Object, "Object", "X"),
    (View::Samples, "Samples", "X"),
    (View::Invalid, "Invalid", "X"),
    (View::Catcher, "Catcher", "XYZ"),
    (View::Error, "Error", "X"),
];

#[derive(Debug, Serialize, Deserialize)]
pub struct Frame {
    pub film: u64,
    pub view: View,
    /// Smaller than the job's if this is a preview.
    pub picture: Arc<Picture>,
    /// If a tool's values take the place of the light: how to show them.
    pub paint: Option<Display>,
    pub is_preview: bool,
    /// If denoising was asked for: that it is done, or why not.
    pub denoised: Option<Result<(), String>>,
    pub passes: Vec<(View, Picture)>,
    /// For the window alone, as [`crate::render::Renderer::noise`] gives it.
    pub noise: Option<f32>,
    pub progress: Progress,
}

impl Frame {
    /// How to show this view. Exposure and the view transform are for light alone.
    pub fn display(&self, settings: &Settings) -> Display {
        match self.view {
            View::Combined => self.paint.unwrap_or_else(|| settings.display()),
            View::Albedo => Display::SRGB,
            View::Normal => Display::Data { low: -1.0, high: 1.0 },
            View::Active | View::Invalid | View::Alpha => Display::Data { low: 0.0, high: 1.0 },
            View::Depth | View::Position | View::Catcher => Display::fitting(&self.picture),
            View::Object => Display::Labels,
            View::Samples => Display::heat_up_to(self.progress.most_samples.max(1) as f32),
            // The threshold is half way up the scale.
            View::Error => Display::heat_up_to(2.0 * Schedule::new(settings).threshold().unwrap_or(0.01)),
        }
    }

    pub fn of_light(picture: Picture) -> Self {
        let (film, view, paint, is_preview, denoised, passes, noise, progress) = Default::default();
        Self { film, view, picture: Arc::new(picture), paint, is_preview, denoised, passes, noise, progress }
    }

    pub fn pass(&self, view: View) -> Option<&Picture> {
        self.passes.iter().find(|(sent, _)| *sent == view).map(|(_, picture)| picture)
    }

    pub fn is_denoised(&self) -> bool {
        self.denoised == Some(Ok(()))
    }

    /// With the preset that gives this picture, at this size.
    pub fn save(&self, path: &Path, preset: &Preset, settings: &Settings, backdrop: Option<&Picture>) -> Result<()> {
        self.save_under("", path, preset, settings, backdrop)
    }

    /// `heading` is a comment to put before the preset.
    pub fn save_under(
        &self,
        heading: &str,
        path: &Path,
        preset: &Preset,
        settings: &Settings,
        backdrop: Option<&Picture>,
    ) -> Result<()> {
        let mut preset = preset.clone();
        preset.settings.extend(
            ["width", "height"].into_iter().zip(self.picture.size()).map(|(name, side)| (name.to_owned(), side.into())),
        );
        let note = heading.to_owned() + &preset.text_for_picture(path, settings)?;
        let layers = PASSES.iter().filter_map(|&(view, name, channels)| {
            Some(Layer { name: name.to_owned(), channels, picture: self.pass(view)? })
        });
        let extras = Extras { note: Some(&note), layers: &layers.collect::<Vec<_>>(), backdrop };
        image::write_with(path, &self.picture, self.display(settings), &extras)
    }
}
