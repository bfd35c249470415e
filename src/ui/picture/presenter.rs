//! Turns pictures into a texture, on a thread of its own so that a large one never holds the window up.

use std::sync::{Arc, Weak};

use crossbeam_channel::{Receiver, Sender};
use eframe::egui::{Color32, ColorImage, Context, Painter, Rect, TextureFilter, TextureHandle, TextureOptions, pos2};

use crate::abi::View;
use crate::image::display::Display;
use crate::image::levels::Levels;
use crate::image::{Picture, backdrop};
use crate::ui::widgets::theme;
use crate::worker::Frame;

#[derive(Clone)]
pub struct Style {
    pub display: Display,
    /// In place of `display`, over the picture's own range.
    pub uses_false_color: bool,
    /// It is blurred up to size. Otherwise it keeps its pixels.
    pub is_smooth: bool,
    pub backdrop: Option<Arc<Picture>>,
    /// The frame whose active pixels are tinted.
    pub tinted_by: Option<Arc<Frame>>,
}

impl PartialEq for Style {
    fn eq(&self, other: &Self) -> bool {
        let key = |style: &Self| {
            (
                style.display,
                style.uses_false_color,
                style.is_smooth,
                style.backdrop.as_ref().map(Arc::as_ptr),
                style.tinted_by.is_some(),
            )
        };
        key(self) == key(other)
    }
}

pub struct Presented {
    texture: TextureHandle,
    pub display: Display,
    pub levels: Levels,
}

pub struct Presenter {
    work: Sender<(Arc<Picture>, Style, Context)>,
    done: Receiver<(ColorImage, Style, Levels)>,
    /// What was last handed to the thread.
    latest: Option<(Weak<Picture>, Style)>,
    is_busy: bool,
    pub presented: Option<Presented>,
}

impl Default for Presenter {
    fn default() -> Self {
        let (work, queued) = crossbeam_channel::bounded::<(Arc<Picture>, Style, Context)>(1);
        let (finished, done) = crossbeam_channel::bounded(1);
        std::thread::spawn(move || {
            for (picture, style, context) in queued {
                let levels = Levels::of(&picture, matches!(style.display, Display::Radiance { .. }));
                let display = if style.uses_false_color { Display::Heat(levels.scale) } else { style.display };
                let mut pixels = flatten(&picture, display, style.backdrop.as_deref());
                style
                    .tinted_by
                    .iter()
                    .filter_map(|frame| frame.pass(View::ACTIVE))
                    .for_each(|active| tint(&mut pixels, active));
                let image = convert(pixels, picture.size(), context.input(|input| input.max_texture_side));
                finished.send((image, Style { display, ..style }, levels)).ok();
                context.request_repaint();
            }
        });
        Self { work, done, latest: None, is_busy: false, presented: None }
    }
}

impl Presenter {
    /// Paints the newest picture that is ready. Those that arrive while one is being converted are skipped.
    pub fn paint(&mut self, painter: &Painter, place: Rect, picture: &Arc<Picture>, style: Style) {
        if let Ok((image, Style { display, is_smooth, .. }, levels)) = self.done.try_recv() {
            self.is_busy = false;
            let magnification = if is_smooth { TextureFilter::Linear } else { TextureFilter::Nearest };
            let options = TextureOptions { magnification, ..TextureOptions::LINEAR };
            let texture = match self.presented.take() {
                Some(Presented { mut texture, .. }) => {
                    texture.set(image, options);
                    texture
                }
                None => painter.ctx().load_texture("picture", image, options),
            };
            self.presented = Some(Presented { texture, display, levels });
        }
        let is_new = self
            .latest
            .as_ref()
            .is_none_or(|(latest, shown_as)| latest.as_ptr() != Arc::as_ptr(picture) || *shown_as != style);
        if is_new && !self.is_busy {
            self.is_busy = self.work.send((picture.clone(), style.clone(), painter.ctx().clone())).is_ok();
            self.latest = Some((Arc::downgrade(picture), style));
        }
        if let Some(Presented { texture, .. }) = &self.presented {
            painter.image(texture.id(), place, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        }
    }
}

/// Opaque, on the backdrop or else on checks.
pub fn flatten(picture: &Picture, display: Display, backdrop: Option<&Picture>) -> Vec<[u8; 4]> {
    let mut pixels = display.apply(picture);
    match backdrop {
        _ if picture.alpha.is_empty() => {}
        Some(photograph) => backdrop::lay_onto(photograph, &mut pixels, picture.size()),
        None => lay_onto_checks(&mut pixels, picture.width as usize),
    }
    pixels
}

/// A picture that is too large for a texture is shown at a fraction of its size.
fn convert(mut pixels: Vec<[u8; 4]>, size: [u32; 2], largest_side: usize) -> ColorImage {
    let size = size.map(|side| side as usize);
    let step = size[0].max(size[1]).div_ceil(largest_side);
    if step > 1 {
        pixels = pixels.chunks(size[0]).step_by(step).flat_map(|row| row.iter().step_by(step)).copied().collect();
    }
    ColorImage::from_rgba_premultiplied(size.map(|side| side.div_ceil(step)), pixels.as_flattened())
}

fn tint(pixels: &mut [[u8; 4]], active: &Picture) {
    for (pixel, _) in pixels.iter_mut().zip(&active.pixels).filter(|(_, state)| state.x == 1.0) {
        *pixel = Color32::from_rgb(pixel[0], pixel[1], pixel[2]).blend(theme::TINT).to_array();
    }
}

/// As an image editor shows a PNG with alpha.
fn lay_onto_checks(pixels: &mut [[u8; 4]], width: usize) {
    let side = (width / theme::CHECKS_ACROSS).max(1);
    for (index, pixel) in pixels.iter_mut().enumerate() {
        let [r, g, b, alpha] = *pixel;
        let check = theme::CHECKS[(index % width / side + index / width / side) % 2];
        *pixel = check.blend(Color32::from_rgba_unmultiplied(r, g, b, alpha)).to_array();
    }
}
