//! Changes to a scene's objects and materials, by name. They live in the preset, never in the scene's file.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overrides {
    pub materials: BTreeMap<String, MaterialOverride>,
    pub objects: BTreeMap<String, ObjectOverride>,
}

/// A ready-made subsurface material.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Look {
    Skin,
    Wax,
    Jade,
}

impl Look {
    pub const ALL: [Self; 3] = [Self::Skin, Self::Wax, Self::Jade];
}

/// `look` applies first, and the other fields on top of it. Colours are linear.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MaterialOverride {
    pub look: Option<Look>,
    pub base_color: Option<Vec3>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub transmission: Option<f32>,
    pub ior: Option<f32>,
    pub emission: Option<Vec3>,
    pub subsurface_color: Option<Vec3>,
    /// In the scene's units. Giving it turns subsurface scattering on for the material.
    pub subsurface_radius: Option<Vec3>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ObjectOverride {
    pub hidden: bool,
    /// For this object's materials alone.
    pub material: Option<MaterialOverride>,
}

impl MaterialOverride {
    pub(super) fn validate(&self, owner: &str) -> Result<()> {
        let limits = [
            ("base_color", self.base_color, 0.0, 1.0),
            ("roughness", self.roughness.map(Vec3::splat), 0.0, 1.0),
            ("metallic", self.metallic.map(Vec3::splat), 0.0, 1.0),
            ("transmission", self.transmission.map(Vec3::splat), 0.0, 1.0),
            ("ior", self.ior.map(Vec3::splat), 1.0, 10.0),
            ("emission", self.emission, 0.0, 1e9),
            ("subsurface_color", self.subsurface_color, 0.0, 1.0),
            ("subsurface_radius", self.subsurface_radius, 0.0, 1e9),
        ];
        for (field, value, low, high) in limits {
            let is_within = value.is_none_or(|value| value.to_array().iter().all(|part| (low..=high).contains(part)));
            ensure!(is_within, "{field} of {owner:?} must be from {low} to {high}");
        }
        Ok(())
    }
}
