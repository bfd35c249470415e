//! The project's own scenes and skies, generated when they are opened.

mod effects;
mod props;
mod scenes;
mod skies;

use anyhow::{Result, anyhow};

use super::Model;
use crate::image::Picture;
use crate::settings::suggestion;

type Generators<T> = [(&'static str, fn() -> T)];

pub const SCENES: &Generators<Model> = &[
    ("studio", scenes::studio),
    ("carvings", scenes::carvings),
    ("glassware", scenes::glassware),
    ("lanterns", scenes::lanterns),
    ("alcove", scenes::alcove),
    ("metals", scenes::metals),
    ("mist", effects::mist),
    ("veils", effects::veils),
    ("orrery", effects::orrery),
    ("tabletop", effects::tabletop),
    ("cages", effects::cages),
];

pub const SKIES: &Generators<Picture> = &[("studio", skies::studio), ("sunset", skies::sunset)];

pub fn scene(name: &str) -> Result<Model> {
    generate(SCENES, "scene", name)
}

pub fn sky(name: &str) -> Result<Picture> {
    generate(SKIES, "environment", name)
}

fn generate<T>(generators: &Generators<T>, kind: &str, name: &str) -> Result<T> {
    let names: Vec<&str> = generators.iter().map(|(name, _)| *name).collect();
    let found = generators.iter().find(|(known, _)| *known == name).map(|(_, generate)| generate());
    found.ok_or_else(|| {
        anyhow!("There is no built-in {kind} {name:?}, only {}.{}", names.join(", "), suggestion(name, names.clone()))
    })
}
