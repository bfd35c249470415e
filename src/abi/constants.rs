//! The numbers that the host and the kernels must agree on.

use serde::{Deserialize, Serialize};

use super::Name;

/// The most of each that the kernels may declare. Only the settings that kernels see count.
pub const MAX_OPTIONS: usize = 104;
pub const MAX_DECLARED_BUFFERS: usize = 24;
pub const MAX_STAGES: usize = 16;
pub const MAX_FEATURES: usize = 64;

macro_rules! kernel_constants {
    ($($(#[doc = $doc:literal])* $name:ident = $value:expr;)*) => {
        $($(#[doc = $doc])* pub const $name: u32 = $value;)*
        pub(super) const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

kernel_constants! {
    NONE = u32::MAX;
    MAX_BLOCK_SIZE = 1024;
    BVH_STACK_SIZE = 48;
    LIST_TILE_PIXELS = 32;
    /// The pixel list is sorted by squares of this side, about what a large GPU has in flight at 32 samples a pixel.
    LIST_SQUARE_SIZE = 64;
    LIGHT_LEAF = 1 << 31;
    MOTION_STEPS = 32;

    /// A slot of the split kernel with no sample left to take.
    STAGE_IDLE = MAX_STAGES as u32;
    KEY_SHIFT = 8;
    /// A block tallies them in its scratch memory.
    SORT_KEYS = MAX_BLOCK_SIZE;
    SLOT_GROUP_SIZE = 32;

    RAY_CAMERA = 1;
    RAY_SHADOW = 1 << 1;
    RAY_DIFFUSE = 1 << 2;
    RAY_GLOSSY = 1 << 3;
    RAY_TRANSMISSION = 1 << 4;
    RAY_ANY = (1 << UNSHADOWED_SHIFT) - 1;
    /// The same five bits again, for the second path from a shadow catcher.
    UNSHADOWED_SHIFT = 5;
    /// Meets the surfaces that do nothing but bound a medium.
    RAY_BOUNDARY = 1 << 10;
    /// Meets every closed surface around a medium.
    RAY_ENCLOSURE = 1 << 11;

    PRIMITIVE_OPAQUE = 0;
    PRIMITIVE_SEE_THROUGH = 1;
    PRIMITIVE_INSTANCE = 2;

    ALPHA_OPAQUE = 0;
    ALPHA_MASK = 1;
    ALPHA_BLEND = 2;

    WRAP_REPEAT = 0;
    WRAP_CLAMP = 1;
    WRAP_MIRROR = 2;

    MOST_RECORDS = 1 << 16;
    /// A recorded value's format is one of these, or else its number of floats.
    FORMAT_INT = 5;
    FORMAT_UINT = 6;

    PROBE_PATTERN = 0;
    /// A sample's direction, or its weight. Both come with its density.
    PROBE_BSDF_SAMPLE = 1;
    PROBE_BSDF_WEIGHT = 2;
    /// The value for a direction, with its density.
    PROBE_BSDF_VALUE = 3;
    PROBE_LIGHT_SAMPLE = 4;
    PROBE_LIGHT_DENSITY = 5;
    PROBE_PHASE_SAMPLE = 6;
    PROBE_PHASE_DENSITY = 7;
    PROBE_CLAMP = 8;
}

bitflags::bitflags! {
    /// What a scene uses. A specialised build holds no code for the rest.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct SceneFeatures: u64 {
        const INSTANCES = 1;
        /// Some surface is not met by some kind of ray.
        const VISIBILITY = 1 << 1;
        const OPACITY = 1 << 2;
        const SMOOTH_NORMALS = 1 << 3;
        /// Shading needs texture coordinates or vertex colours.
        const ATTRIBUTES = 1 << 4;
        const VERTEX_COLORS = 1 << 5;
        const COLOR_TEXTURES = 1 << 6;
        /// Textures of roughness, metal, transmission or specular.
        const FINISH_TEXTURES = 1 << 7;
        const EMISSION_TEXTURES = 1 << 8;
        const NORMAL_MAPS = 1 << 9;
        const GLOSSY = 1 << 10;
        const GLASS = 1 << 11;
        const ROUGH_GLASS = 1 << 12;
        const SUBSURFACE = 1 << 13;
        const EMITTERS = 1 << 14;
        const ENVIRONMENT = 1 << 15;
        /// Diffuse, glossy and transmitted rays do not all see the same.
        const LOBE_VISIBILITY = 1 << 16;
        const BLENDING = 1 << 17;
        const MEDIA = 1 << 18;
        const SCATTERING = 1 << 19;
        /// Of media that have no surface of their own, as a fog has none, or one that is hidden from some rays.
        const BOUNDARIES = 1 << 20;
        const MOTION = 1 << 21;
        const CATCHERS = 1 << 22;
        /// The background is transparent.
        const ALPHA = 1 << 23;
        const ADDITIONS = 1 << 24;
        const LAMPS = 1 << 25;
        const COAT = 1 << 26;
        const SHEEN = 1 << 27;
        const UNLIT = 1 << 28;
        const LENS = 1 << 29;
        /// Glass solids may touch or overlap.
        const NESTING = 1 << 30;
        /// Faces of glass or of emitters may lie in the same place as others.
        const COINCIDENCE = 1 << 31;
        const OVERLAPPING_EMITTERS = 1 << 32;
        /// Some glass has a specular factor or colour of its own.
        const GLASS_SPECULAR = 1 << 33;
        const FAR_PLANE = 1 << 34;
        /// More media may overlap than the first, or the second, of [`MEDIA_CAPACITIES`].
        const DEEP_MEDIA = 1 << 35;
        const VERY_DEEP_MEDIA = 1 << 36;
    }
}

/// How many media and glass solids a path can be in at once. A general build has the second.
pub const MEDIA_CAPACITIES: [usize; 3] = [4, 16, 64];

impl SceneFeatures {
    pub fn where_used<const N: usize>(uses: [(Self, bool); N]) -> Self {
        uses.into_iter().filter_map(|(features, is_used)| is_used.then_some(features)).collect()
    }

    pub fn media_capacity(self) -> usize {
        let tier = if self.contains(Self::VERY_DEEP_MEDIA) { 2 } else { self.contains(Self::DEEP_MEDIA).into() };
        MEDIA_CAPACITIES[tier]
    }
}

/// Something that is read out of the film. The kernels declare the views, and the host needs these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct View(pub Name);

impl View {
    pub const COMBINED: Self = Self(Name::of("combined"));
    pub const ACTIVE: Self = Self(Name::of("active"));
    pub const SAMPLES: Self = Self(Name::of("samples"));
    pub const ERROR: Self = Self(Name::of("error"));
    pub const NORMAL: Self = Self(Name::of("normal"));
    pub const ALBEDO: Self = Self(Name::of("albedo"));
    pub const INVALID: Self = Self(Name::of("invalid"));
    pub const ALPHA: Self = Self(Name::of("alpha"));
    pub const POSITION: Self = Self(Name::of("position"));
    pub const OBJECT: Self = Self(Name::of("object"));
    pub const CATCHER: Self = Self(Name::of("catcher"));
    pub const FIRST_INVALID_SAMPLE: Self = Self(Name::of("first_invalid_sample"));
    pub const OF_THE_HOST: [Self; 12] = [
        Self::COMBINED,
        Self::ACTIVE,
        Self::SAMPLES,
        Self::ERROR,
        Self::NORMAL,
        Self::ALBEDO,
        Self::INVALID,
        Self::ALPHA,
        Self::POSITION,
        Self::OBJECT,
        Self::CATCHER,
        Self::FIRST_INVALID_SAMPLE,
    ];
}

impl Default for View {
    fn default() -> Self {
        Self::COMBINED
    }
}

/// A stage of a path. The kernels declare the stages, and the host needs these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PathStage(pub Name);

impl PathStage {
    pub const CAMERA: Self = Self(Name::of("camera"));
    pub const INTERSECT: Self = Self(Name::of("intersect"));
    pub const BACKGROUND: Self = Self(Name::of("background"));
    pub const SURFACE: Self = Self(Name::of("surface"));
    pub const SHADOW: Self = Self(Name::of("shadow"));
    pub const FINISH: Self = Self(Name::of("finish"));
    pub const OF_THE_HOST: [Self; 6] =
        [Self::CAMERA, Self::INTERSECT, Self::BACKGROUND, Self::SURFACE, Self::SHADOW, Self::FINISH];
}
