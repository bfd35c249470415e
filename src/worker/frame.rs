//! A picture from the worker: how to show it, and how to save it.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::abi::View;
use crate::image::display::Display;
use crate::image::{self, Extras, Layer, Picture};
use crate::render::{Progress, Schedule};
use crate::settings::{Preset, Settings, Shown};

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
    /// The files in which its kernels differ from the shipped ones. The explorer adds these.
    pub edited_kernels: Vec<String>,
}

impl Frame {
    /// How to show this view. Exposure and the view transform are for light alone.
    pub fn display(&self, settings: &Settings) -> Display {
        match settings.schema().pipeline.view(self.view).map_or(Shown::Light, |view| view.is.shown) {
            Shown::Light => self.paint.unwrap_or_else(|| settings.display()),
            Shown::Color => Display::SRGB,
            Shown::Direction => Display::Data { low: -1.0, high: 1.0 },
            Shown::Share => Display::Data { low: 0.0, high: 1.0 },
            Shown::Fitted | Shown::Hidden => Display::fitting(&self.picture),
            Shown::Labels => Display::Labels,
            Shown::Samples => Display::heat_up_to(self.progress.most_samples.max(1) as f32),
            // The threshold is half way up the scale.
            Shown::Error => Display::heat_up_to(2.0 * Schedule::new(settings).threshold().unwrap_or(0.01)),
        }
    }

    pub fn of_light(picture: Picture) -> Self {
        let (film, view, paint, is_preview, denoised, passes, noise, progress, edited_kernels) = Default::default();
        Self {
            film,
            view,
            picture: Arc::new(picture),
            paint,
            is_preview,
            denoised,
            passes,
            noise,
            progress,
            edited_kernels,
        }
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
        let note =
            heading.to_owned() + &edits_comment(&self.edited_kernels) + &preset.text_for_picture(path, settings)?;
        let layers =
            settings.schema().pipeline.views.iter().filter(|view| !view.is.channels.is_empty()).filter_map(|view| {
                Some(Layer {
                    name: layer_name(view.view()),
                    channels: &view.is.channels,
                    picture: self.pass(view.view())?,
                })
            });
        let extras = Extras { note: Some(&note), layers: &layers.collect::<Vec<_>>(), backdrop };
        image::write_with(path, &self.picture, self.display(settings), &extras)
    }
}

/// In an EXR file. The light is a layer only beside a denoised picture.
pub fn layer_name(view: View) -> String {
    if view == View::COMBINED { "Noisy".to_owned() } else { view.0.label().replace(' ', "_") }
}

/// The line of a picture's note that says which kernel files were edited, if any were.
pub fn edits_comment(files: &[String]) -> String {
    if files.is_empty() { String::new() } else { format!("{}{files:?}\n", Preset::EDITED_KERNELS) }
}
