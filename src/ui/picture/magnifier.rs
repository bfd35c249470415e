//! Where the picture lies on the screen, and how it is magnified down to single pixels.

use eframe::egui::emath::GuiRounding;
use eframe::egui::{Pos2, Rect, Vec2, vec2};

/// In points.
const LARGEST_PIXEL: f32 = 160.0;

#[derive(Clone, Copy)]
pub struct Magnifier {
    pub factor: f32,
    /// The point of the picture that is in the middle, from 0 to 1.
    middle: Vec2,
}

impl Default for Magnifier {
    fn default() -> Self {
        Self { factor: 1.0, middle: Vec2::splat(0.5) }
    }
}

/// A picture on the screen.
#[derive(Clone, Copy)]
pub struct Place {
    pub rect: Rect,
    pub size: [u32; 2],
}

impl Place {
    pub fn pixel_side(self) -> f32 {
        self.rect.height() / self.size[1] as f32
    }

    /// Whether its pixels are too small on the screen to be shown as squares.
    pub fn is_smooth(self) -> bool {
        self.pixel_side() < 4.0
    }

    /// The nearest, for a point outside the picture.
    pub fn pixel_at(self, point: Pos2) -> [u32; 2] {
        [0, 1].map(|axis| (((point - self.rect.min)[axis] / self.pixel_side()) as u32).min(self.size[axis] - 1))
    }

    pub fn area_of(self, [left, top]: [u32; 2], [right, bottom]: [u32; 2]) -> Rect {
        let corner = |x: u32, y: u32| self.rect.min + vec2(x as f32, y as f32) * self.pixel_side();
        Rect::from_min_max(corner(left, top), corner(right, bottom))
    }
}

impl Magnifier {
    pub fn is_active(self) -> bool {
        self.factor > 1.0
    }

    /// Unmagnified, each of the picture's pixels takes one of the screen's, times a factor within `fit` that fills `area`.
    pub fn place(self, area: Rect, size: [u32; 2], fit: [f32; 2], pixels_per_point: f32) -> Place {
        let actual = vec2(size[0] as f32, size[1] as f32) / pixels_per_point;
        let shown = actual * (area.size() / actual).min_elem().clamp(fit[0], fit[1]) * self.factor;
        // On whole pixels, or a picture at 100% would blur.
        Place {
            rect: Rect::from_min_size((area.center() - shown * self.middle).round_to_pixels(pixels_per_point), shown),
            size,
        }
    }

    /// What is under the pointer stays there.
    pub fn zoom(&mut self, by: f32, place: Place, pointer: Pos2) {
        let by = by.min(LARGEST_PIXEL / place.pixel_side()).max(1.0 / self.factor);
        let anchor = (pointer - place.rect.min) / place.rect.size();
        (self.factor, self.middle) = (self.factor * by, anchor + (self.middle - anchor) / by);
        self.pan(Vec2::ZERO, place);
        if self.factor < 1.001 {
            *self = Self::default();
        }
    }

    pub fn pan(&mut self, by: Vec2, place: Place) {
        self.middle = (self.middle - by / place.rect.size()).clamp(Vec2::ZERO, Vec2::splat(1.0));
    }
}
