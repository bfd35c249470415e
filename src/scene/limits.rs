//! How large a scene may be. Importers ask as soon as a file says, before they read or allocate that much.

use anyhow::{Result, ensure};
use thousands::Separable;

/// With an instanced mesh counted once.
pub const MOST_TRIANGLES: u64 = 100_000_000;
const MOST_OBJECTS: u64 = 10_000_000;
const MOST_EMITTERS: u64 = 20_000_000;
/// Kernels number them in 32 bits.
const MOST_TEXELS: u64 = 4_000_000_000;
const LONGEST_TEXTURE_SIDE: u32 = 16384;

/// The scene asks for more than can be had. Whoever gets this can go on to another scene.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct TooLarge {
    pub needed: u64,
    pub available: u64,
    pub message: String,
}

fn check(count: u64, limit: u64, what: &str, way_out: &str) -> Result<()> {
    let [has, may_have] = [count, limit].map(|number| number.separate_with_commas());
    ensure!(count <= limit, "it has {has} {what}, and the limit is {may_have}. {way_out}");
    Ok(())
}

pub fn triangles(count: u64) -> Result<()> {
    check(count, MOST_TRIANGLES, "distinct triangles", "Decimate or instance its meshes")
}

pub fn objects(count: u64) -> Result<()> {
    check(count, MOST_OBJECTS, "objects", "Join some of them")
}

/// A preset can make any material shine, so this is asked once the scene is dressed.
pub fn emitters(count: u64) -> Result<()> {
    check(count, MOST_EMITTERS, "emissive triangles", "Give the lamps simpler meshes").map_err(|cause| {
        TooLarge { needed: count, available: MOST_EMITTERS, message: format!("The scene cannot be lit: {cause}.") }
            .into()
    })
}

pub fn texels(count: u64) -> Result<()> {
    check(count, MOST_TEXELS, "texels", "Scale its textures down")
}

pub fn texture_size((width, height): (u32, u32)) -> Result<()> {
    check(width.max(height).into(), LONGEST_TEXTURE_SIDE.into(), "texels along a side", "Scale it down")
}
