//! Material parameters that the kernels declare, and the values that scenes and presets give them.

use anyhow::{Result, ensure};
use glam::Vec3;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ParameterKind {
    Float,
    Color,
    /// It has no value of its own.
    Texture,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    #[default]
    R,
    G,
    B,
    A,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    #[serde(rename = "type")]
    pub kind: ParameterKind,
    pub label: Option<String>,
    #[serde(default)]
    pub help: String,
    #[serde(default)]
    pub default: Amount,
    #[serde(default = "unit_range")]
    pub range: [f32; 2],
    /// The part of the range that its slider spans, if not all.
    pub slider: Option<[f32; 2]>,
    /// Where a glTF material has its value and its texture, as keys with `/` between them.
    pub gltf: Option<String>,
    pub gltf_texture: Option<String>,
    /// That of the texture, by which a float is multiplied.
    #[serde(default)]
    pub channel: Channel,
}

fn unit_range() -> [f32; 2] {
    [0.0, 1.0]
}

impl Parameter {
    pub(super) fn validate(&self) -> Result<()> {
        for [low, high] in [self.range].into_iter().chain(self.slider) {
            ensure!(low < high && (high - low).is_finite(), "Its range and its slider must each be [low, high].");
        }
        ensure!(self.accept(self.default) == self.default.0, "Its default must be {}.", self.accepted_values());
        Ok(())
    }

    /// The nearest value that it takes.
    pub fn accept(&self, Amount(value): Amount) -> Vec3 {
        let value = if self.kind == ParameterKind::Color { value } else { Vec3::splat(value.x) };
        value.max(Vec3::splat(self.range[0])).min(Vec3::splat(self.range[1]))
    }

    pub fn accepted_values(&self) -> String {
        let [low, high] = self.range;
        format!("{} from {low} to {high}", if self.kind == ParameterKind::Color { "three numbers" } else { "a number" })
    }
}

/// A number or a colour. A number fills all three channels, and is written as one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount(pub Vec3);

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let is_a_number = to.is_human_readable() && self.0 == Vec3::splat(self.0.x);
        if is_a_number { self.0.x.serialize(to) } else { self.0.serialize(to) }
    }
}

impl<'a> Deserialize<'a> for Amount {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "give a number, or three of them in brackets")]
        enum Written {
            Number(f32),
            Color([f32; 3]),
        }

        if !from.is_human_readable() {
            return Vec3::deserialize(from).map(Self);
        }
        Ok(Self(match Written::deserialize(from)? {
            Written::Number(number) => Vec3::splat(number),
            Written::Color(color) => color.into(),
        }))
    }
}

/// What an importer must know of a parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ParameterSource {
    pub name: String,
    pub value: Option<String>,
    pub texture: Option<String>,
}

impl super::Pipeline {
    pub fn parameter_sources(&self) -> Vec<ParameterSource> {
        let sources = self.parameters.iter().map(|one| ParameterSource {
            name: one.name.to_string(),
            value: one.is.gltf.clone(),
            texture: one.is.gltf_texture.clone(),
        });
        sources.filter(|source| source.value.is_some() || source.texture.is_some()).collect()
    }
}
