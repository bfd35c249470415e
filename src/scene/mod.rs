//! Scenes, from a file to the buffers that kernels read.
//!
//! An importer makes a [`Model`]. Posing, subdividing and packing it builds the BVH and gives a [`Scene`], which never changes.
//! A [`Dressing`] applies a preset's overrides to that, and is quick enough to redo on each edit.

pub mod builtin;
mod bvh;
mod dressing;
mod environment;
mod gltf;
mod light_tree;
mod lights;
mod material;
mod model;
mod motion;
mod pack;
mod plain_nodes;
pub mod shapes;
mod subdivision;

pub use dressing::Dressing;
pub use environment::Environment;
pub use lights::Lights;
pub use model::{Model, Object, Primitive};
pub use motion::Track;
pub use pack::Scene;
pub use plain_nodes::plain_nodes;

use anyhow::{Result, anyhow, bail};

use crate::files;
use crate::settings::{Asset, Shaping};

/// Importers can panic on a bad file, so call this in a child process.
pub fn import(asset: &Asset) -> Result<Model> {
    match asset {
        Asset::Nothing => Ok(Model::default()),
        Asset::Builtin(name) => builtin::scene(name),
        Asset::File(path) if matches!(files::extension_of(path).as_str(), "gltf" | "glb") => {
            gltf::import(path).map_err(|cause| anyhow!("Cannot open the scene {path:?}: {cause:#}."))
        }
        Asset::File(path) => {
            bail!("Cannot open {path:?}: scenes are .gltf or .glb files, and presets are .toml. Export it as glTF.")
        }
    }
}

/// Imports a scene and packs it.
pub fn load(asset: &Asset, shaping: &Shaping) -> Result<Scene> {
    let mut model = import(asset)?;
    model.pose(shaping.time, shaping.shutter);
    let packed = model.subdivide(&shaping.subdivision, crate::system::free_memory()).and_then(|()| Scene::pack(model));
    packed.map_err(|cause| anyhow!("Cannot open the scene {:?}: {cause}.", asset.to_string()))
}
