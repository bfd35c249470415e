//! Draws text and shapes with no window.

use std::sync::Arc;

use anyhow::Result;
use image::RgbaImage;
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};
use vello_cpu::color::AlphaColor;
use vello_cpu::kurbo::{BezPath, Point, Stroke};
use vello_cpu::peniko::{Blob, FontData};
use vello_cpu::{Glyph, Pixmap, RenderContext, Resources};

use crate::FONT;

pub const INK: [u8; 3] = [24, 24, 27];
pub const FAINT: [u8; 3] = [105, 105, 115];
pub const RULE: [u8; 3] = [224, 224, 228];

/// It starts out clear.
pub struct Canvas {
    context: RenderContext,
    resources: Resources,
    font: FontRef<'static>,
}

impl Canvas {
    pub fn new([width, height]: [u32; 2]) -> Result<Self> {
        Ok(Self {
            context: RenderContext::new(width.try_into()?, height.try_into()?),
            resources: Resources::new(),
            font: FontRef::new(FONT)?,
        })
    }

    fn paint(&mut self, [red, green, blue]: [u8; 3], alpha: u8) {
        self.context.set_paint(AlphaColor::from_rgba8(red, green, blue, alpha));
    }

    /// `anchor` is the share of its width that lies left of `x`, and `y` is its baseline.
    pub fn text(&mut self, text: &str, [x, y]: [f64; 2], size: f32, anchor: f32, color: [u8; 3]) {
        let (metrics, mut width) = (self.font.glyph_metrics(Size::new(size), LocationRef::default()), 0.0);
        let place = |letter: char| {
            let id = self.font.charmap().map(letter).unwrap_or_default();
            let start = width;
            width += metrics.advance_width(id).unwrap_or(0.0);
            (id.to_u32(), start)
        };
        let glyphs: Vec<(u32, f32)> = text.chars().map(place).collect();
        self.paint(color, 255);
        let placed =
            glyphs.into_iter().map(move |(id, start)| Glyph { id, x: x as f32 + start - anchor * width, y: y as f32 });
        let font = FontData::new(Blob::new(Arc::new(FONT)), 0);
        // A letter that the font lacks is left out.
        self.context.glyph_run(&mut self.resources, &font).font_size(size).fill_glyphs(placed).ok();
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = [f64; 2]>, width: f64, color: [u8; 3]) {
        self.paint(color, 255);
        self.context.set_stroke(Stroke::new(width));
        self.context.stroke_path(&path(points));
    }

    pub fn frame(&mut self, [left, top]: [f64; 2], [right, bottom]: [f64; 2], color: [u8; 3]) {
        self.line([[left, top], [right, top], [right, bottom], [left, bottom], [left, top]], 3.0, color);
    }

    pub fn shade(&mut self, outline: impl IntoIterator<Item = [f64; 2]>, color: [u8; 3]) {
        self.paint(color, 56);
        self.context.fill_path(&path(outline));
    }

    pub fn finish(mut self) -> RgbaImage {
        let (width, height) = (self.context.width(), self.context.height());
        let mut pixels = Pixmap::new(width, height);
        self.context.flush();
        self.context.render(&mut pixels, &mut self.resources);
        let straight = pixels.take_rgba8(vello_cpu::peniko::ImageAlphaType::Alpha);
        RgbaImage::from_raw(width.into(), height.into(), straight).unwrap_or_default()
    }
}

fn path(points: impl IntoIterator<Item = [f64; 2]>) -> BezPath {
    let mut path = BezPath::new();
    for (index, [x, y]) in points.into_iter().enumerate() {
        if index == 0 { path.move_to(Point::new(x, y)) } else { path.line_to(Point::new(x, y)) }
    }
    path
}
