//! Joins renders of different samples into the picture that one render of them all would give.

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, DVec4, Vec4};
use serde::{Deserialize, Serialize};

use crate::abi::View;
use crate::image::Picture;
use crate::worker::Frame;

/// What a frame must have among its passes.
pub const NEEDED: [View; 3] = [View::SAMPLES, View::INVALID, View::CATCHER];

/// Checkpoints store these bytes.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Totals {
    valid_samples: f64,
    light: DVec3,
    /// As in `kernels/film/alpha.h`.
    see_through: DVec4,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Sum {
    pub(super) size: [u32; 2],
    has_alpha: bool,
    #[serde(skip)]
    pub(super) pixels: Vec<Totals>,
}

/// How much of the pixel shows a photograph through a catcher. It is a ratio of sums, so means of it do not add up.
fn through_catcher([shadowed, unshadowed, covered]: [f64; 3]) -> f64 {
    covered * if shadowed < unshadowed { shadowed / unshadowed } else { 1.0 }
}

impl Sum {
    /// From the buffers of a checkpoint in format 1, which are laid out as `kernels/film/pixel.h` and `alpha.h` ship.
    pub(super) fn of_film(size: [u32; 2], film: &[u8], alpha: &[u8]) -> Result<Self> {
        let pixels = size[0] as usize * size[1] as usize;
        let is_as_shipped = film.len() == 80 * pixels && [0, 48 * pixels].contains(&alpha.len());
        ensure!(is_as_shipped, "edited kernels have laid its film out otherwise. Resume it with those");
        let totals = |index: usize| {
            // Each of the first two rows is a sum of light, and a count: of all samples, and of the invalid ones.
            let [recent, earlier, ..]: [Vec4; 5] = bytemuck::pod_read_unaligned(&film[80 * index..][..80]);
            let see_through =
                alpha.get(48 * index..48 * index + 32).map_or([Vec4::ZERO; 2], bytemuck::pod_read_unaligned);
            Totals {
                valid_samples: f64::from(recent.w.to_bits()) - f64::from(earlier.w.to_bits()),
                light: (recent.truncate() + earlier.truncate()).as_dvec3(),
                see_through: (see_through[0] + see_through[1]).as_dvec4(),
            }
        };
        Ok(Self { size, has_alpha: !alpha.is_empty(), pixels: (0..pixels).map(totals).collect() })
    }

    pub fn add(&mut self, frame: &Frame) -> Result<()> {
        let picture = &frame.picture;
        if self.pixels.is_empty() {
            *self = Self {
                size: picture.size(),
                has_alpha: !picture.alpha.is_empty(),
                pixels: vec![Totals::default(); picture.pixels.len()],
            };
        }
        ensure!(picture.size() == self.size, "its size differs from the others'");
        let [samples, invalid, catcher] = NEEDED.map(|view| frame.pass(view).context("it lacks a pass"));
        let (samples, invalid, catcher) = (samples?, invalid?, catcher?);
        for (index, totals) in self.pixels.iter_mut().enumerate() {
            let (valid, catcher) =
                (f64::from(samples.pixels[index].x - invalid.pixels[index].x), catcher.pixels[index].as_dvec3());
            let background = 1.0 - f64::from(picture.alpha_at(index)) - through_catcher(catcher.into());
            totals.valid_samples += valid;
            totals.light += picture.pixels[index].as_dvec3() * valid;
            totals.see_through += DVec4::from((background, catcher)) * valid;
        }
        Ok(())
    }

    /// Nothing before the first frame.
    pub fn picture(&self) -> Option<Picture> {
        let light = |totals: &Totals| (totals.light / totals.valid_samples.max(1.0)).as_vec3();
        let alpha = |Totals { valid_samples, see_through: sum, .. }: &Totals| {
            ((valid_samples - sum.x - through_catcher([sum.y, sum.z, sum.w])) / valid_samples.max(1.0)).clamp(0.0, 1.0)
                as f32
        };
        let ([width, height], alpha) = (self.size, self.pixels.iter().filter(|_| self.has_alpha).map(alpha).collect());
        (!self.pixels.is_empty()).then(|| Picture {
            width,
            height,
            pixels: self.pixels.iter().map(light).collect(),
            alpha,
        })
    }
}
