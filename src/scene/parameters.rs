//! The values that materials have for the parameters that the kernels declare.

use std::collections::BTreeMap;

use glam::Vec4;
use serde::{Deserialize, Serialize};

use crate::abi::NONE;
use crate::settings::{Amount, FeatureSet, MaterialOverride, Pipeline, suggestion};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Given {
    /// Without one, the parameter's default holds.
    pub value: Option<Amount>,
    pub texture: Option<u32>,
}

/// By the material's index and the parameter's name. What is left out has its default.
pub type GivenParameters = BTreeMap<usize, BTreeMap<String, Given>>;

/// Those of a dressed scene.
#[derive(Clone, Debug, Default)]
pub struct Parameters {
    pub(super) given: GivenParameters,
    pub(super) materials: usize,
}

impl Parameters {
    pub fn get(&self, material: usize, name: &str) -> Given {
        self.given.get(&material).and_then(|given| given.get(name)).copied().unwrap_or_default()
    }

    /// Gives the material `to` what `from` has, with these changes. A ready-made look starts from the defaults.
    pub(super) fn change(&mut self, from: usize, to: usize, with: &MaterialOverride) {
        let mut own = self.given.get(&from).filter(|_| with.look.is_none()).cloned().unwrap_or_default();
        if with.textures == Some(false) {
            own.values_mut().for_each(|given| given.texture = None);
        }
        for (name, &value) in with.parameters.iter().flatten() {
            own.entry(name.clone()).or_default().value = Some(value);
        }
        self.given.insert(to, own);
    }

    fn all(&self) -> impl Iterator<Item = (&String, &Given)> {
        self.given.values().flatten()
    }

    pub fn has_textures(&self, material: usize) -> bool {
        self.given.get(&material).is_some_and(|own| own.values().any(|given| given.texture.is_some()))
    }

    /// The features that could matter to these materials.
    pub fn features_for(&self, pipeline: &Pipeline) -> FeatureSet {
        let is_set = |given: &Given| given.value.is_some_and(|value| value != Amount::default());
        pipeline.features_for(|wanted| self.all().any(|(name, given)| name == wanted && is_set(given)))
    }

    /// For the kernels: each material's parameters in turn, with the bits of the texture's index in w.
    pub fn table(&self, pipeline: &Pipeline) -> Vec<Vec4> {
        let row = |material: usize| {
            pipeline.parameters.iter().map(move |parameter| {
                let Given { value, texture } = self.get(material, &parameter.name);
                parameter
                    .is
                    .accept(value.unwrap_or(parameter.is.default))
                    .extend(f32::from_bits(texture.unwrap_or(NONE)))
            })
        };
        (0..self.materials).flat_map(row).collect()
    }

    /// One for each name that the kernels lack, or that has a value that they do not take.
    pub fn warnings(&self, pipeline: &Pipeline) -> Vec<String> {
        let warn = |(name, given): (&String, &Given)| match pipeline.parameters.iter().find(|one| *one.name == **name) {
            None => {
                let hint = suggestion(name, pipeline.parameters.iter().map(|one| &*one.name));
                Some(format!("There is no material parameter {name:?}.{hint} It is kept, and has no effect."))
            }
            Some(known) => given.value.filter(|&value| known.is.accept(value) != value.0).map(|_| {
                format!(
                    "The material parameter {name} takes {}. The nearest value is used.",
                    known.is.accepted_values()
                )
            }),
        };
        super::first_few(self.all().filter_map(warn).collect::<std::collections::BTreeSet<_>>())
    }
}
