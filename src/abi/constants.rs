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
    MAX_BLOCK_SIZE = 1024;
    BVH_STACK_SIZE = 48;
    LIST_TILE_SIZE = 8;
    TABLE_SRGB = 0;
    LIGHT_LEAF = 1 << 31;

    PRIMITIVE_OPAQUE = 0;
    PRIMITIVE_SEE_THROUGH = 1;
    PRIMITIVE_INSTANCE = 2;

    ALPHA_OPAQUE = 0;
    ALPHA_MASK = 1;
    ALPHA_BLEND = 2;

    WRAP_REPEAT = 0;
    WRAP_CLAMP = 1;
    WRAP_MIRROR = 2;

    PROBE_PATTERN = 0;
    PROBE_BSDF_SAMPLE = 1;
    PROBE_BSDF_DENSITY = 2;
    PROBE_LIGHT_SAMPLE = 3;
    PROBE_LIGHT_DENSITY = 4;
    PROBE_CLAMP = 5;
}

bitflags::bitflags! {
    /// What a scene uses. A specialised build holds no code for the rest.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct SceneFeatures: u32 {
        const INSTANCES = 1;
        const HIDDEN_OBJECTS = 1 << 1;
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
}

impl View {
    pub const ALL: [Self; 7] =
        [Self::Combined, Self::Active, Self::Samples, Self::Error, Self::Normal, Self::Albedo, Self::Invalid];
}
