//! Undoes meshopt and Draco compression, so that the rest of the importer sees plain accessors.

use anyhow::{Context, Result, anyhow, bail, ensure};
use draco_core::{DecoderBuffer, Mesh, MeshDecoder};
use gltf::json::accessor::{ComponentType, GenericComponentType};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Root};
use meshopt::ffi;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::buffers::Buffers;

pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub const DRACO: &str = "KHR_draco_mesh_compression";
const MAX_VIEW_BYTES: usize = 1 << 32;

pub fn unpack(root: &mut Root, buffers: &mut Buffers) -> Result<()> {
    for index in 0..root.buffer_views.len() {
        let extensions = root.buffer_views[index].extensions.as_ref();
        if let Some(packed) = MESHOPT.iter().find_map(|&name| extensions?.others.get(name)) {
            let bytes = Meshopt::deserialize(packed)?
                .decode(buffers)
                .context("its meshopt data is damaged. Export it again")?;
            let view = &mut root.buffer_views[index];
            (view.buffer, view.byte_offset) = (add_buffer(&mut root.buffers, buffers, bytes), None);
        }
    }

    let primitives: Vec<_> = root.meshes.iter().flat_map(|mesh| &mesh.primitives).collect();
    let decode = |primitive: &&json::mesh::Primitive| {
        let packed = primitive.extensions.as_ref()?.others.get(DRACO)?;
        Some(decode_draco(root, buffers, primitive, packed).context("its Draco data is damaged. Export it again"))
    };
    for plain in primitives.par_iter().filter_map(decode).collect::<Result<Vec<_>>>()?.into_iter().flatten() {
        store(plain, root, buffers)?;
    }
    Ok(())
}

fn store(plain: Plain, root: &mut Root, buffers: &mut Buffers) -> Result<()> {
    let (byte_length, buffer) = (plain.bytes.len().into(), add_buffer(&mut root.buffers, buffers, plain.bytes));
    let (byte_offset, byte_stride, name, target, extensions, extras) = Default::default();
    let view = root.push(json::buffer::View {
        buffer,
        byte_length,
        byte_offset,
        byte_stride,
        name,
        target,
        extensions,
        extras,
    });
    let accessor = root.accessors.get_mut(plain.accessor).context("an accessor is missing. Export it again")?;
    (accessor.buffer_view, accessor.byte_offset, accessor.count) = (Some(view), None, plain.count.into());
    (accessor.component_type, accessor.normalized) = (Valid(GenericComponentType(plain.component)), false);
    Ok(())
}

fn add_buffer(declared: &mut Vec<json::Buffer>, buffers: &mut Buffers, bytes: Vec<u8>) -> Index<json::Buffer> {
    let (name, uri, extensions, extras) = Default::default();
    let index = Index::push(declared, json::Buffer { byte_length: bytes.len().into(), name, uri, extensions, extras });
    buffers.push(bytes);
    index
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meshopt {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: String,
    filter: Option<String>,
}

impl Meshopt {
    fn decode(&self, buffers: &Buffers) -> Result<Vec<u8>> {
        let packed = buffers.slice(self.buffer, self.byte_offset, self.byte_length)?;
        let (count, stride) = (self.count, self.byte_stride);
        ensure!(count.saturating_mul(stride) <= MAX_VIEW_BYTES, "it claims {count} elements");
        let decode = match self.mode.as_str() {
            "ATTRIBUTES" if (4..=256).contains(&stride) && stride.is_multiple_of(4) => ffi::meshopt_decodeVertexBuffer,
            "TRIANGLES" if matches!(stride, 2 | 4) && count.is_multiple_of(3) => ffi::meshopt_decodeIndexBuffer,
            "INDICES" if matches!(stride, 2 | 4) => ffi::meshopt_decodeIndexSequence,
            mode => bail!("it has the mode {mode} with a stride of {stride}"),
        };
        let filter: Option<unsafe extern "C" fn(_, _, _)> = match (self.filter.as_deref(), stride) {
            (None | Some("NONE"), _) => None,
            (Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
            (Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
            (Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
            (Some("EXPONENTIAL"), 4..) => Some(ffi::meshopt_decodeFilterExp),
            (Some(filter), _) => bail!("it has the filter {filter} with a stride of {stride}"),
        };
        let mut plain = vec![0_u8; count * stride];
        // SAFETY: the crate's safe calls need the stride at compile time. The output has the size that these write.
        unsafe {
            ensure!(
                decode(plain.as_mut_ptr().cast(), count, stride, packed.as_ptr(), packed.len()) == 0,
                "it does not decode"
            );
            filter.into_iter().for_each(|filter| filter(plain.as_mut_ptr().cast(), count, stride));
        }
        Ok(plain)
    }
}

/// What an accessor is to hold.
struct Plain {
    accessor: usize,
    component: ComponentType,
    count: usize,
    bytes: Vec<u8>,
}

fn decode_draco(
    root: &Root,
    buffers: &Buffers,
    primitive: &json::mesh::Primitive,
    packed: &Value,
) -> Result<Vec<Plain>> {
    let view = packed["bufferView"]
        .as_u64()
        .and_then(|index| root.buffer_views.get(index as usize))
        .context("it is missing")?;
    let bytes = buffers.slice(
        view.buffer.value(),
        view.byte_offset.unwrap_or_default().0 as usize,
        view.byte_length.0 as usize,
    )?;
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes), &mut mesh).map_err(|cause| anyhow!("{cause}"))?;

    let corners: Vec<u32> = mesh.faces().iter().flatten().map(|corner| corner.0).collect();
    let (count, bytes) = (corners.len(), bytemuck::pod_collect_to_vec(&corners));
    let mut plain = Vec::from_iter(primitive.indices.map(|index| Plain {
        accessor: index.value(),
        component: ComponentType::U32,
        count,
        bytes,
    }));
    for (semantic, &index) in &primitive.attributes {
        let Some(id) = packed["attributes"][semantic.to_string()].as_u64() else { continue };
        let (attribute, accessor) =
            mesh.attribute_by_unique_id(id as u32).zip(root.get(index)).context("an attribute is missing")?;
        let mut values = attribute.read_f32s(mesh.num_points(), attribute.num_components().into());
        if let (true, Valid(GenericComponentType(component))) = (accessor.normalized, accessor.component_type) {
            values.iter_mut().for_each(|value| *value /= super::meshes::full_scale(component));
        }
        let bytes = bytemuck::pod_collect_to_vec(&values);
        plain.push(Plain { accessor: index.value(), component: ComponentType::F32, count: mesh.num_points(), bytes });
    }
    Ok(plain)
}
