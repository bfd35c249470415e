//! Turns frames into a texture, on a thread of its own so that a large picture never holds the window up.

use std::sync::{Arc, Weak};

use crossbeam_channel::{Receiver, Sender};
use eframe::egui::{ColorImage, Context, TextureFilter, TextureHandle, TextureOptions};

use super::theme;
use crate::image::display::Display;
use crate::worker::Frame;

pub struct Presenter {
    work: Sender<(Arc<Frame>, Display, Context)>,
    done: Receiver<(ColorImage, bool)>,
    /// What was last handed to the thread.
    latest: Option<(Weak<Frame>, Display)>,
    is_busy: bool,
    texture: Option<TextureHandle>,
}

impl Presenter {
    pub fn new() -> Self {
        let (work, queued) = crossbeam_channel::bounded::<(Arc<Frame>, Display, Context)>(1);
        let (finished, done) = crossbeam_channel::bounded(1);
        std::thread::spawn(move || {
            for (frame, display, context) in queued {
                let size = [frame.picture.width as usize, frame.picture.height as usize];
                let mut pixels = display.apply(&frame.picture);
                if !frame.picture.alpha.is_empty() {
                    lay_onto_checks(&mut pixels, size[0]);
                }
                // A picture that is too large for a texture is shown at a fraction of its size.
                let step = size[0].max(size[1]).div_ceil(context.input(|input| input.max_texture_side));
                if step > 1 {
                    pixels = pixels
                        .chunks(size[0])
                        .step_by(step)
                        .flat_map(|row| row.iter().step_by(step))
                        .copied()
                        .collect();
                }
                let image =
                    ColorImage::from_rgba_premultiplied(size.map(|side| side.div_ceil(step)), pixels.as_flattened());
                finished.send((image, frame.is_preview)).ok();
                context.request_repaint();
            }
        });
        Self { work, done, latest: None, is_busy: false, texture: None }
    }

    /// The newest picture that is ready. Frames that arrive while one is being converted are skipped.
    pub fn texture(&mut self, context: &Context, frame: &Arc<Frame>, display: Display) -> Option<&TextureHandle> {
        if let Ok((image, is_preview)) = self.done.try_recv() {
            self.is_busy = false;
            let options = TextureOptions {
                magnification: if is_preview { TextureFilter::Linear } else { TextureFilter::Nearest },
                ..TextureOptions::LINEAR
            };
            match &mut self.texture {
                Some(texture) => texture.set(image, options),
                None => self.texture = Some(context.load_texture("picture", image, options)),
            }
        }
        let is_new = self
            .latest
            .as_ref()
            .is_none_or(|(latest, shown_as)| latest.as_ptr() != Arc::as_ptr(frame) || *shown_as != display);
        if is_new && !self.is_busy {
            self.is_busy = self.work.send((frame.clone(), display, context.clone())).is_ok();
            self.latest = Some((Arc::downgrade(frame), display));
        }
        self.texture.as_ref()
    }
}

/// As an image editor shows a PNG with alpha.
fn lay_onto_checks(pixels: &mut [[u8; 4]], width: usize) {
    let side = (width / theme::CHECKS_ACROSS).max(1);
    for (index, pixel) in pixels.iter_mut().enumerate() {
        let [r, g, b, alpha] = *pixel;
        let check = theme::CHECKS[(index % width / side + index / width / side) % 2];
        *pixel = check.blend(eframe::egui::Color32::from_rgba_unmultiplied(r, g, b, alpha)).to_array();
    }
}
