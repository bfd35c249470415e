//! Scenes, from a file to the buffers that kernels read.
//!
//! An importer makes a [`Model`]. Posing, subdividing and packing it builds the BVH and gives a [`Scene`], which never changes.
//! A [`Dressing`] applies a preset's overrides to that, and is quick enough to redo on each edit.

mod additions;
mod assembly;
pub mod builtin;
mod bvh;
mod coincidence;
mod dressing;
mod environment;
mod gltf;
mod light_tree;
mod lights;
mod limits;
mod material;
mod model;
mod motion;
mod obj;
mod origin;
mod pack;
mod parameters;
mod plain_nodes;
mod ply;
mod primitive;
pub mod shapes;
mod solids;
mod sources;
mod stl;
mod subdivision;
mod tangents;
mod tessellation;
mod textures;

pub use additions::{GROUND, MOST_ADDED_TRIANGLES};
pub use assembly::Assembly;
pub use dressing::Dressing;
pub use environment::Environment;
pub use lights::Lights;
pub use limits::TooLarge;
pub use model::{Model, ModelCamera, Object};
pub use motion::{Animated, Track};
pub use pack::{ObjectInfo, Scene};
pub use parameters::{Given, GivenParameters, Parameters};
pub use plain_nodes::plain_nodes;
pub use primitive::Primitive;
pub use sources::{CONFINED_FOLDER, SceneFile};

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use memmap2::Mmap;

use self::sources::Sources;
use crate::files;
use crate::settings::{Asset, ParameterSource, Schema, Shaping};

/// For the shipped kernels. Importers can panic on a bad file, so call this in a child process.
pub fn import(asset: &Asset) -> Result<Model> {
    import_with(asset, &Schema::shipped().pipeline.parameter_sources())
}

fn import_with(asset: &Asset, parameters: &[ParameterSource]) -> Result<Model> {
    match asset {
        Asset::Nothing => Ok(Model::default()),
        Asset::Builtin(name) => builtin::scene(name),
        Asset::File(path) => {
            import_file(path, parameters).map_err(|cause| anyhow!("Cannot open the scene {path:?}: {cause:#}."))
        }
    }
}

fn import_file(path: &Path, parameters: &[ParameterSource]) -> Result<Model> {
    let (sources, name) = (Sources::beside(path), path.file_stem().unwrap_or_default().to_string_lossy());
    // Mapped, so that a header can be judged before the rest is read.
    // SAFETY: if the file is written meanwhile, this child may fail. It is then loaded again.
    let bytes = || unsafe { Mmap::map(&files::open(path)?) }.context("it is not a plain file");
    let model = match files::extension_of(path).as_str() {
        "gltf" | "glb" => gltf::import(&bytes()?, &sources, parameters),
        "obj" => obj::import(&bytes()?, &name, &sources),
        "ply" => ply::import(&bytes()?, &name, &sources),
        "stl" => stl::import(&bytes()?, &name),
        _ => bail!("scenes are .gltf, .glb, .obj, .ply or .stl files, and presets are .toml. Export it as glTF"),
    }?;
    Ok(Model { files: sources.into_files(), warnings: first_few(model.warnings), ..model })
}

/// Imports a scene and packs it.
pub fn load(asset: &Asset, shaping: &Shaping) -> Result<Scene> {
    Assembly::read(asset, &shaping.models, &shaping.parameters)?.pack(shaping)
}

/// A file can have thousands of faults of one kind, which nobody reads.
pub fn first_few(warnings: impl IntoIterator<Item = String, IntoIter: ExactSizeIterator>) -> Vec<String> {
    const SHOWN: usize = 20;
    let mut warnings = warnings.into_iter();
    let mut shown: Vec<String> = warnings.by_ref().take(SHOWN).collect();
    shown.extend((warnings.len() > 0).then(|| format!("There are {} more warnings like these.", warnings.len())));
    shown
}
