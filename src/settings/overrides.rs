//! Changes to a scene's objects and materials, by name. They live in the preset, never in the scene's file.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Amount, Ground, Light, LightKind, Placement};
use crate::abi;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    pub materials: BTreeMap<String, MaterialOverride>,
    pub objects: BTreeMap<String, ObjectOverride>,
    pub lights: BTreeMap<String, Light>,
    pub ground: Option<Ground>,
    /// In radians about the vertical. A turntable leaves the scene as it is, and takes the camera and the additions around it.
    pub turn: f32,
    pub is_transparent: bool,
    pub has_lens: bool,
}

/// Stores an enum by its lower-case name, and reads that in any case.
macro_rules! stored_by_name {
    ($($kind:ty),*) => {$(
        impl From<$kind> for String {
            fn from(value: $kind) -> Self {
                format!("{value:?}").to_lowercase()
            }
        }

        impl TryFrom<String> for $kind {
            type Error = String;

            fn try_from(name: String) -> Result<Self, String> {
                let found = Self::ALL.into_iter().find(|&known| name.trim().eq_ignore_ascii_case(&String::from(known)));
                found.ok_or_else(|| format!("{name:?} is not one of {}", Self::ALL.map(String::from).join(", ")))
            }
        }
    )*};
}

stored_by_name!(Look, RayKind, LightKind);

/// A ready-made material.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Look {
    Skin,
    Wax,
    Jade,
    Marble,
    Milk,
    Gold,
    Glass,
    Plastic,
}

impl Look {
    pub const ALL: [Self; 8] =
        [Self::Skin, Self::Wax, Self::Marble, Self::Milk, Self::Jade, Self::Gold, Self::Glass, Self::Plastic];

    pub fn has_subsurface(self) -> bool {
        !matches!(self, Self::Gold | Self::Glass | Self::Plastic)
    }
}

/// `look` applies first, and the other fields on top of it. Colours are linear.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MaterialOverride {
    pub look: Option<Look>,
    /// False drops them, apart from bumps and holes. Otherwise they multiply the values below.
    pub textures: Option<bool>,
    pub unlit: Option<bool>,
    pub base_color: Option<Vec3>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub transmission: Option<f32>,
    /// It transmits as a sheet does, without bending the light.
    pub thin: Option<bool>,
    pub ior: Option<f32>,
    pub coat: Option<f32>,
    pub sheen_color: Option<Vec3>,
    pub emission: Option<Vec3>,
    /// The share of the diffuse base that scatters below the surface.
    pub subsurface: Option<f32>,
    pub subsurface_color: Option<Vec3>,
    /// In the scene's units. Giving it turns subsurface scattering on for the material.
    pub subsurface_radius: Option<Vec3>,
    /// Those that the kernels declare. One that they do not is kept.
    pub parameters: Option<BTreeMap<String, Amount>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectOverride {
    pub hidden: bool,
    /// The kinds of ray that pass through it.
    pub hidden_from: BTreeSet<RayKind>,
    /// It shows only the shadows that fall on it, as alpha.
    pub shadow_catcher: bool,
    /// Each level makes four triangles of one. Experimental.
    pub subdivision: u32,
    /// For this object's materials alone.
    pub material: Option<MaterialOverride>,
    pub placement: Option<Placement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum RayKind {
    Camera,
    Shadow,
    Diffuse,
    Glossy,
    Transmission,
}

impl RayKind {
    pub const ALL: [Self; 5] = [Self::Camera, Self::Shadow, Self::Diffuse, Self::Glossy, Self::Transmission];

    fn bit(self) -> u32 {
        [abi::RAY_CAMERA, abi::RAY_SHADOW, abi::RAY_DIFFUSE, abi::RAY_GLOSSY, abi::RAY_TRANSMISSION][self as usize]
    }
}

impl ObjectOverride {
    /// One triangle becomes 17 million.
    pub const MOST_SUBDIVISION: u32 = 12;

    /// The kernels' bits for the kinds of ray that see it.
    pub fn visibility(&self) -> u32 {
        if self.hidden { 0 } else { self.hidden_from.iter().fold(abi::RAY_ANY, |bits, kind| bits & !kind.bit()) }
    }

    pub(super) fn validate(&self, name: &str) -> Result<()> {
        let most = Self::MOST_SUBDIVISION;
        ensure!(self.subdivision <= most, "subdivision of {name:?} must be from 0 to {most}");
        self.placement.iter().try_for_each(|placement| placement.validate(name))
    }
}

impl MaterialOverride {
    pub(super) fn validate(&self, owner: &str) -> Result<()> {
        let limits = [
            ("base_color", self.base_color, 0.0, 1.0),
            ("roughness", self.roughness.map(Vec3::splat), 0.0, 1.0),
            ("metallic", self.metallic.map(Vec3::splat), 0.0, 1.0),
            ("transmission", self.transmission.map(Vec3::splat), 0.0, 1.0),
            ("sheen_color", self.sheen_color, 0.0, 1.0),
            ("coat", self.coat.map(Vec3::splat), 0.0, 1.0),
            ("subsurface", self.subsurface.map(Vec3::splat), 0.0, 1.0),
            ("ior", self.ior.map(Vec3::splat), 1.0, 10.0),
            ("emission", self.emission, 0.0, 1e9),
            ("subsurface_color", self.subsurface_color, 0.0, 1.0),
            ("subsurface_radius", self.subsurface_radius, 0.0, 1e9),
        ];
        for (field, value, low, high) in limits {
            let is_within = value.is_none_or(|value| value.to_array().iter().all(|part| (low..=high).contains(part)));
            ensure!(is_within, "{field} of {owner:?} must be from {low} to {high}");
        }
        for (name, Amount(value)) in self.parameters.iter().flatten() {
            ensure!(value.is_finite(), "{name} of {owner:?} must be finite");
        }
        Ok(())
    }
}
