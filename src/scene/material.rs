//! Materials on the host: defaults, overrides, and which kernel features each needs.

use glam::Vec3;

use crate::abi::{ALPHA_BLEND, ALPHA_OPAQUE, Material, NONE, SceneFeatures};
use crate::settings::{Look, MaterialOverride};

/// It stands for an index of refraction without bound, at which a surface reflects just its specular colour.
pub(super) const INFINITE_INDEX: f32 = 1e4;

impl Material {
    /// A non-metal with the usual clear coat.
    pub fn plastic(base_color: Vec3, roughness: f32) -> Self {
        Self {
            base_color,
            roughness,
            specular: 1.0,
            specular_color: Vec3::ONE,
            ior: 1.5,
            alpha: 1.0,
            normal_scale: 1.0,
            coat_normal_scale: 1.0,
            ..Self::default()
        }
        .without_textures()
    }

    /// For a mesh whose file gives it none.
    pub(super) fn unspecified(has_vertex_colors: bool) -> Self {
        Self::plastic(Vec3::splat(if has_vertex_colors { 1.0 } else { 0.6 }), 0.5)
    }

    fn without_textures(mut self) -> Self {
        self.textures_mut().into_iter().for_each(|texture| *texture = NONE);
        self
    }

    /// `other`, but with this one's bumps, and the holes that its colour texture cuts.
    fn shaping(self, other: Self) -> Self {
        Self {
            normal_texture: self.normal_texture,
            normal_scale: self.normal_scale,
            alpha: self.alpha,
            alpha_mode: self.alpha_mode,
            alpha_cutoff: self.alpha_cutoff,
            base_color_texture: if self.is_see_through() { self.base_color_texture } else { NONE },
            ..other
        }
    }

    pub fn lambert(color: Vec3) -> Self {
        Self { specular: 0.0, ..Self::plastic(color, 1.0) }
    }

    pub fn metal(color: Vec3, roughness: f32) -> Self {
        Self { metallic: 1.0, ..Self::plastic(color, roughness) }
    }

    pub fn glass(color: Vec3, roughness: f32) -> Self {
        Self { transmission: 1.0, ..Self::plastic(color, roughness) }
    }

    pub fn lamp(emission: Vec3) -> Self {
        Self { emission, ..Self::lambert(Vec3::ZERO) }
    }

    /// A medium with no surface around it. The coefficients are for a unit of length.
    pub fn fog(absorption: Vec3, scattering: Vec3, anisotropy: f32) -> Self {
        Self { absorption, scattering, anisotropy, ior: 1.0, ..Self::glass(Vec3::ONE, 0.0) }
    }

    /// Scatters its base colour below the surface, `radius` being each channel's mean free path.
    pub fn with_subsurface(self, radius: Vec3) -> Self {
        Self { subsurface: 1.0, subsurface_color: self.base_color, subsurface_radius: radius, ..self }
    }

    /// Scenes come in any unit, so the radius follows the `size` of the object.
    pub fn of_look(look: Look, size: f32) -> Self {
        let (color, roughness, ior, radius) = match look {
            Look::Skin => (Vec3::new(0.80, 0.50, 0.38), 0.45, 1.4, Vec3::new(0.020, 0.008, 0.004)),
            Look::Wax => (Vec3::new(0.93, 0.78, 0.50), 0.35, 1.45, Vec3::new(0.050, 0.030, 0.014)),
            Look::Jade => (Vec3::new(0.20, 0.68, 0.40), 0.12, 1.6, Vec3::new(0.030, 0.065, 0.045)),
            Look::Marble => (Vec3::new(0.83, 0.80, 0.76), 0.15, 1.5, Vec3::new(0.016, 0.011, 0.008)),
            Look::Milk => (Vec3::new(0.92, 0.90, 0.82), 0.08, 1.35, Vec3::new(0.036, 0.022, 0.009)),
            Look::Gold => return Self::metal(Vec3::new(1.0, 0.766, 0.336), 0.22),
            Look::Glass => return Self::glass(Vec3::ONE, 0.0),
            Look::Plastic => return Self::plastic(Vec3::new(0.7, 0.06, 0.04), 0.3),
        };
        Self { ior, ..Self::plastic(color, roughness) }.with_subsurface(radius * size)
    }

    pub(super) fn overridden(mut self, with: &MaterialOverride, size: f32) -> Self {
        if let Some(look) = with.look {
            let (own, ready_made) = (self, Self::of_look(look, size));
            self = own.shaping(ready_made);
            // A face is painted in its texture.
            if look == Look::Skin && own.base_color_texture != NONE && with.textures != Some(false) {
                (self.base_color_texture, self.base_color, self.subsurface_color) =
                    (own.base_color_texture, own.base_color, own.base_color);
            }
        }
        if with.textures == Some(false) {
            self = self.shaping(self.without_textures());
        }
        if with.subsurface.is_some_and(|share| share > 0.0) && self.subsurface == 0.0 {
            self = self.with_subsurface(Vec3::splat(0.02 * size));
        }
        self.base_color = with.base_color.unwrap_or(self.base_color);
        if let Some(radius) = with.subsurface_radius {
            self = Self {
                subsurface_radius: radius,
                ..if self.subsurface > 0.0 { self } else { self.with_subsurface(radius) }
            };
        }
        // Glass that is made of a matte material still reflects.
        let added_glass = with.transmission.map_or(0.0, |share| (share - self.transmission).max(0.0));
        Self {
            specular: self.specular + (1.0 - self.specular) * added_glass,
            roughness: with.roughness.unwrap_or(self.roughness),
            metallic: with.metallic.unwrap_or(self.metallic),
            transmission: with.transmission.unwrap_or(self.transmission),
            thin: with.thin.map_or(self.thin, u32::from),
            unlit: with.unlit.map_or(self.unlit, u32::from),
            sheen_color: with.sheen_color.unwrap_or(self.sheen_color),
            coat: with.coat.unwrap_or(self.coat),
            subsurface: with.subsurface.unwrap_or(self.subsurface),
            ior: with.ior.unwrap_or(self.ior),
            emission: with.emission.unwrap_or(self.emission),
            subsurface_color: with.subsurface_color.or(with.base_color).unwrap_or(self.subsurface_color),
            ..self
        }
    }

    pub(super) fn textures_mut(&mut self) -> [&mut u32; 13] {
        [
            &mut self.base_color_texture,
            &mut self.metallic_roughness_texture,
            &mut self.transmission_texture,
            &mut self.specular_texture,
            &mut self.specular_color_texture,
            &mut self.emission_texture,
            &mut self.normal_texture,
            &mut self.gloss_texture,
            &mut self.coat_texture,
            &mut self.coat_roughness_texture,
            &mut self.coat_normal_texture,
            &mut self.sheen_color_texture,
            &mut self.sheen_roughness_texture,
        ]
    }

    pub fn has_textures(mut self) -> bool {
        self.textures_mut().iter().any(|texture| **texture != NONE)
    }

    pub(super) fn is_see_through(&self) -> bool {
        self.alpha_mode != ALPHA_OPAQUE
    }

    pub(super) fn has_medium(&self) -> bool {
        self.transmission > 0.0 && self.thin == 0 && (self.absorption + self.scattering).max_element() > 0.0
    }

    /// Whether its surface does nothing to light, so that rays need not stop there.
    pub(super) fn only_bounds_a_medium(&self) -> bool {
        let textures = [self.base_color_texture, self.metallic_roughness_texture, self.transmission_texture];
        let is_clear = self.transmission == 1.0 && self.metallic == 0.0 && self.base_color == Vec3::ONE;
        self.has_medium() && self.ior == 1.0 && is_clear && textures == [NONE; 3] && !self.emits()
    }

    /// Whether light bends on its way in, if the mesh has an inside.
    pub(super) fn is_solid_glass(&self) -> bool {
        self.transmission > 0.0 && self.thin == 0 && !self.only_bounds_a_medium()
    }

    pub(super) fn emits(&self) -> bool {
        self.emission.max_element() > 0.0
    }

    pub(super) fn features(&self) -> SceneFeatures {
        let finish = [
            self.metallic_roughness_texture,
            self.transmission_texture,
            self.specular_texture,
            self.specular_color_texture,
            self.gloss_texture,
        ];
        let (has_coat, has_sheen) = (self.coat > 0.0, self.sheen_color.max_element() > 0.0);
        let has_glass = self.transmission > 0.0 && !self.only_bounds_a_medium();
        let has_own_specular = (self.specular, self.specular_color) != (1.0, Vec3::ONE)
            || [self.specular_texture, self.specular_color_texture] != [NONE; 2];
        SceneFeatures::where_used([
            (SceneFeatures::BLENDING, self.alpha_mode == ALPHA_BLEND),
            (SceneFeatures::MEDIA, self.has_medium()),
            (SceneFeatures::SCATTERING, self.has_medium() && self.scattering.max_element() > 0.0),
            (SceneFeatures::OPACITY, self.is_see_through()),
            (SceneFeatures::COLOR_TEXTURES | SceneFeatures::ATTRIBUTES, self.base_color_texture != NONE),
            (SceneFeatures::FINISH_TEXTURES | SceneFeatures::ATTRIBUTES, finish != [NONE; 5]),
            (SceneFeatures::NORMAL_MAPS | SceneFeatures::ATTRIBUTES, self.normal_texture != NONE),
            (SceneFeatures::EMISSION_TEXTURES, self.emits() && self.emission_texture != NONE),
            (SceneFeatures::GLOSSY, self.metallic > 0.0 || self.specular > 0.0),
            (SceneFeatures::GLASS, has_glass),
            (SceneFeatures::GLASS_SPECULAR, has_glass && has_own_specular),
            (SceneFeatures::ROUGH_GLASS, has_glass && (self.roughness > 0.0 || self.gloss_texture != NONE)),
            (SceneFeatures::COAT | SceneFeatures::GLOSSY, has_coat),
            (SceneFeatures::SHEEN | SceneFeatures::GLOSSY, has_sheen),
            (SceneFeatures::ATTRIBUTES, (has_coat || has_sheen) && self.has_textures()),
            // Diffuse rays do not see its colour.
            (SceneFeatures::UNLIT | SceneFeatures::LOBE_VISIBILITY, self.unlit != 0),
            (SceneFeatures::SUBSURFACE, self.subsurface > 0.0),
            (SceneFeatures::EMITTERS, self.emits()),
        ])
    }
}
