//! The numbers that the host and the kernels must agree on.

use serde::{Deserialize, Serialize};

/// The most settings that `options.toml` may declare.
pub const MAX_OPTIONS: usize = 128;

macro_rules! kernel_constants {
    ($($(#[doc = $doc:literal])* $name:ident = $value:expr;)*) => {
        $($(#[doc = $doc])* pub const $name: u32 = $value;)*
        pub(super) const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

kernel_constants! {
    NONE = u32::MAX;
    /// Goes up whenever older kernels would misread the buffers.
    KERNEL_INTERFACE = 2;
    MAX_BLOCK_SIZE = 1024;
    BVH_STACK_SIZE = 48;
    LIST_TILE_PIXELS = 32;
    /// The pixel list is sorted by squares of this side, about what a large GPU has in flight at 32 samples a pixel.
    LIST_SQUARE_SIZE = 64;
    LIGHT_LEAF = 1 << 31;
    MOTION_STEPS = 32;

    /// A slot of the split kernel with no sample left to take.
    STAGE_IDLE = PathStage::ALL.len() as u32;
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

    /// Read as a view is.
    FIRST_INVALID_SAMPLE = View::ALL.len() as u32;
    MOST_RECORDS = 1 << 16;
    /// A recorded value's format is one of these, or else its number of floats.
    FORMAT_INT = 5;
    FORMAT_UINT = 6;

    PROBE_PATTERN = 0;
    PROBE_BSDF_SAMPLE = 1;
    PROBE_BSDF_DENSITY = 2;
    PROBE_LIGHT_SAMPLE = 3;
    PROBE_LIGHT_DENSITY = 4;
    PROBE_CLAMP = 5;
    PROBE_PHASE_SAMPLE = 6;
    PROBE_PHASE_DENSITY = 7;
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

/// What is read out of the film.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum View {
    #[default]
    Combined,
    Active,
    Samples,
    Error,
    Normal,
    Albedo,
    Invalid,
    Alpha,
    Depth,
    Position,
    Object,
    Catcher,
}

impl View {
    pub const ALL: [Self; 12] = [
        Self::Combined,
        Self::Active,
        Self::Samples,
        Self::Error,
        Self::Normal,
        Self::Albedo,
        Self::Invalid,
        Self::Alpha,
        Self::Depth,
        Self::Position,
        Self::Object,
        Self::Catcher,
    ];
}

/// The stages of a path, in the order in which both kernels run them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PathStage {
    Camera,
    Intersect,
    Volume,
    Background,
    Surface,
    Shadow,
    Subsurface,
    Finish,
}

impl PathStage {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub const ALL: [Self; 8] = [
        Self::Camera,
        Self::Intersect,
        Self::Volume,
        Self::Background,
        Self::Surface,
        Self::Shadow,
        Self::Subsurface,
        Self::Finish,
    ];
}
