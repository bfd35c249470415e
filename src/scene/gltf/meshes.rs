//! glTF meshes, from accessors of any component type.

use anyhow::{Context, Result, ensure};
use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use gltf::accessor::{DataType, Dimensions, Item, Iter};
use gltf::mesh::Mode;
use gltf::{Accessor, Semantic};

use super::File;
use crate::scene::Primitive;

pub const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// An accessor that is sparse or all zeros needs no bytes for its count, so the file's size does not bound it.
const MAX_ELEMENTS: usize = 300_000_000;

/// Points and lines are left out.
pub(super) fn surfaces<'a>(mesh: &gltf::Mesh<'a>) -> impl Iterator<Item = gltf::Primitive<'a>> + use<'a> {
    mesh.primitives()
        .filter(|primitive| matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan))
}

/// A deformation goes by the vertices' numbers in the file.
pub fn read(file: &File, mesh: &gltf::Mesh, is_deformed: bool) -> Result<Vec<Primitive>> {
    let name =
        || mesh.name().map_or_else(|| format!("in mesh {}", mesh.index()), |name| format!("in the mesh {name:?}"));
    let compact = |shape: Primitive| if is_deformed { shape } else { shape.without_unused_vertices() };
    surfaces(mesh)
        .map(|primitive| read_primitive(file, &primitive).map(compact))
        .collect::<Result<_>>()
        .with_context(name)
}

fn read_primitive(file: &File, primitive: &gltf::Primitive) -> Result<Primitive> {
    let positions: Vec<Vec3> = vectors::<3, _>(file, primitive.get(&Semantic::Positions))?;
    let colors: Vec<Vec4> = match primitive.get(&Semantic::Colors(0)) {
        Some(rgb) if rgb.dimensions() == Dimensions::Vec3 => {
            vectors::<3, Vec3>(file, Some(rgb))?.iter().map(|rgb| rgb.extend(1.0)).collect()
        }
        rgba => vectors::<4, _>(file, rgba)?,
    };
    let indices = read_indices(file, primitive, positions.len())?;
    let largest = indices.iter().max().map_or(0, |&index| index as usize + 1);
    ensure!(
        largest <= positions.len(),
        "a face uses vertex {}, and there are only {}. Export it again",
        largest.saturating_sub(1),
        positions.len()
    );

    let triangles = match primitive.mode() {
        Mode::TriangleStrip => Primitive::strip(&indices).collect(),
        Mode::TriangleFan => indices.windows(2).skip(1).map(|v| [v[0], v[1], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    };
    let [first_uvs, second_uvs] =
        uv_sets(file, primitive).map(|set| vectors::<2, _>(file, primitive.get(&Semantic::TexCoords(set))));
    let read = Primitive {
        normals: vectors::<3, _>(file, primitive.get(&Semantic::Normals))?,
        uvs: [first_uvs?, second_uvs?],
        // The default material comes after the file's own.
        material: primitive.material().index().unwrap_or(file.document.materials().len()),
        positions,
        colors,
        triangles,
    };
    let lengths = [read.normals.len(), read.uvs[0].len(), read.uvs[1].len(), read.colors.len()];
    ensure!(
        lengths.iter().all(|&length| length == 0 || length == read.positions.len()),
        "its attributes differ in length. Export it again"
    );
    Ok(read)
}

fn uv_sets(file: &File, primitive: &gltf::Primitive) -> [u32; 2] {
    primitive.material().index().map_or([0, 1], |index| file.uv_sets[index].kept)
}

fn read_indices(file: &File, primitive: &gltf::Primitive, vertices: usize) -> Result<Vec<u32>> {
    let Some(accessor) = primitive.indices() else { return Ok((0..vertices as u32).collect()) };
    Ok(match accessor.data_type() {
        DataType::U8 => items::<u8>(file, &accessor)?.map(u32::from).collect(),
        DataType::U16 => items::<u16>(file, &accessor)?.map(u32::from).collect(),
        _ => items::<u32>(file, &accessor)?.collect(),
    })
}

/// Whether its normal map, or a declared parameter if it `has_parameters`, is meant for tangents that mostly point elsewhere than its texture coordinates do.
pub(super) fn has_tangents_of_its_own(file: &File, primitive: &gltf::Primitive, has_parameters: bool) -> bool {
    /// So many triangles are looked at.
    const SAMPLES: usize = 256;
    let compare = || {
        let set = primitive.material().normal_texture().map(|map| map.tex_coord()).or(has_parameters.then_some(0));
        let set = set.filter(|_| primitive.mode() == Mode::Triangles)?;
        let tangents: Vec<Vec4> = vectors::<4, _>(file, Some(primitive.get(&Semantic::Tangents)?)).ok()?;
        let positions: Vec<Vec3> = vectors::<3, _>(file, primitive.get(&Semantic::Positions)).ok()?;
        let uvs: Vec<Vec2> = vectors::<2, _>(file, primitive.get(&Semantic::TexCoords(set))).ok()?;
        let indices = read_indices(file, primitive, positions.len()).ok()?;
        let differs = |&[a, b, c]: &[u32; 3]| {
            let edge = |to: u32| {
                Some((
                    positions.get(to as usize)? - positions.get(a as usize)?,
                    uvs.get(to as usize)? - uvs.get(a as usize)?,
                ))
            };
            let ((edge_b, uv_b), (edge_c, uv_c), given) = (edge(b)?, edge(c)?, tangents.get(a as usize)?);
            let winding = uv_b.perp_dot(uv_c).signum();
            let along_u = ((edge_b * uv_c.y - edge_c * uv_b.y) * winding).try_normalize()?;
            // glTF's v runs down the image, so the usual handedness goes with a negative winding.
            Some(along_u.dot(given.truncate()) < 0.5 || given.w * winding > 0.0)
        };
        let verdicts: Vec<bool> =
            indices.as_chunks().0.iter().step_by(indices.len() / 3 / SAMPLES + 1).filter_map(differs).collect();
        Some(4 * verdicts.iter().filter(|&&differs| differs).count() > verdicts.len())
    };
    compare() == Some(true)
}

/// Where the node's mesh appears, relative to the node: once, or as `EXT_mesh_gpu_instancing` lists.
pub fn copies(file: &File, node: &gltf::Node) -> Result<Vec<Affine3A>> {
    let Some(instancing) = node.extension_value(INSTANCING) else { return Ok(vec![Affine3A::IDENTITY]) };
    let attribute = |name: &str| file.document.accessors().nth(instancing["attributes"][name].as_u64()? as usize);
    let translations: Vec<Vec3> = vectors::<3, _>(file, attribute("TRANSLATION"))?;
    let rotations: Vec<Vec4> = vectors::<4, _>(file, attribute("ROTATION"))?;
    let scales: Vec<Vec3> = vectors::<3, _>(file, attribute("SCALE"))?;

    let copy = |index: usize| {
        let rotation =
            rotations.get(index).map_or(Quat::IDENTITY, |&rotation| Quat::from_vec4(rotation.normalize_or(Vec4::W)));
        Affine3A::from_scale_rotation_translation(
            scales.get(index).copied().unwrap_or(Vec3::ONE),
            rotation,
            translations.get(index).copied().unwrap_or_default(),
        )
    };
    Ok((0..translations.len().max(rotations.len()).max(scales.len())).map(copy).collect())
}

pub(super) fn items<'a, T: Item + Default + Clone + 'a>(
    file: &'a File,
    accessor: &Accessor,
) -> Result<impl Iterator<Item = T> + use<'a, T>> {
    let index = accessor.index();
    ensure!(
        accessor.count() <= MAX_ELEMENTS,
        "accessor {index} claims {} elements, and the limit is {MAX_ELEMENTS}",
        accessor.count()
    );
    ensure!(accessor.size() == size_of::<T>(), "accessor {index} has the wrong type. Export it again");
    let sparse_views =
        accessor.sparse().into_iter().flat_map(|sparse| [sparse.indices().view(), sparse.values().view()]);
    let views: Vec<_> = accessor.view().into_iter().chain(sparse_views).collect();
    views.iter().try_for_each(|view| file.buffers.get(view.buffer().index()).map(drop))?;
    // An accessor with no data is all zeros, as an empty morph target is.
    let zeros = std::iter::repeat_n(T::default(), if views.is_empty() { accessor.count() } else { 0 });
    let accessor = file.document.accessors().nth(index).filter(|accessor| accessor.count() > 0 && !views.is_empty());
    let found = accessor.map(|accessor| Iter::<T>::new(accessor, |buffer| file.buffers.get(buffer.index()).ok()));
    ensure!(!matches!(found, Some(None)), "the data of accessor {index} is cut off. Copy or export it again");
    Ok(found.flatten().into_iter().flatten().chain(zeros))
}

/// Empty if there is no such attribute.
pub(super) fn vectors<const N: usize, V: From<[f32; N]>>(file: &File, accessor: Option<Accessor>) -> Result<Vec<V>>
where
    [f32; N]: Item + Default,
    [i8; N]: Item + Default,
    [u8; N]: Item + Default,
    [i16; N]: Item + Default,
    [u16; N]: Item + Default,
{
    fn convert<T: Into<f32>, const N: usize, V: From<[f32; N]>>(
        items: impl Iterator<Item = [T; N]>,
        full_scale: Option<f32>,
    ) -> Vec<V> {
        let scale = |value: T| if let Some(full) = full_scale { (value.into() / full).max(-1.0) } else { value.into() };
        items.map(|item| item.map(scale).into()).collect()
    }
    let Some(accessor) = accessor else { return Ok(Vec::new()) };
    let full = accessor.normalized().then(|| full_scale(accessor.data_type()));
    Ok(match accessor.data_type() {
        DataType::I8 => convert(items::<[i8; N]>(file, &accessor)?, full),
        DataType::U8 => convert(items::<[u8; N]>(file, &accessor)?, full),
        DataType::I16 => convert(items::<[i16; N]>(file, &accessor)?, full),
        DataType::U16 => convert(items::<[u16; N]>(file, &accessor)?, full),
        DataType::U32 | DataType::F32 => convert(items::<[f32; N]>(file, &accessor)?, None),
    })
}

pub(super) fn scalars(file: &File, accessor: &Accessor) -> Result<Vec<f32>> {
    let full = full_scale(accessor.data_type());
    Ok(match accessor.data_type() {
        DataType::I8 => items::<i8>(file, accessor)?.map(|value| f32::from(value) / full).collect(),
        DataType::U8 => items::<u8>(file, accessor)?.map(|value| f32::from(value) / full).collect(),
        DataType::I16 => items::<i16>(file, accessor)?.map(|value| f32::from(value) / full).collect(),
        DataType::U16 => items::<u16>(file, accessor)?.map(|value| f32::from(value) / full).collect(),
        DataType::U32 | DataType::F32 => items(file, accessor)?.collect(),
    })
}

/// What stands for 1 in a normalised accessor.
pub(super) fn full_scale(component: DataType) -> f32 {
    match component {
        DataType::I8 => 127.0,
        DataType::U8 => 255.0,
        DataType::I16 => 32767.0,
        DataType::U16 => 65535.0,
        DataType::U32 | DataType::F32 => 1.0,
    }
}
