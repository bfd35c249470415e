//! Imports OBJ files, with their MTL libraries.

mod library;
mod materials;
mod statements;
mod tidy;

use anyhow::{Result, anyhow, bail};
use glam::{Affine3A, DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use self::library::Libraries;
use self::tidy::Tidied;
use super::sources::Sources;
use super::textures::TextureTable;
use super::{Model, Primitive, limits, origin};
use crate::abi::{self, Material, NONE};
use crate::files;

pub fn import(bytes: &[u8], name: &str, sources: &Sources) -> Result<Model> {
    // OBJ has no header. Each face is a triangle at least.
    limits::triangles(memchr::memmem::find_iter(bytes, b"\nf ").count() as u64)?;
    let text = files::decode_names(bytes);
    let Tidied { text: tidied, libraries, materials: names } = tidy::tidy(&text)?;
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Obj,
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        generate_missing_normals: true,
        ..Default::default()
    };
    let scene = ufbx::load_memory(tidied.as_bytes(), options).or_else(|cause| {
        tidy::find_mistake(&text)?;
        Err(anyhow!("it is not valid OBJ ({} {}). Export it again", cause.description, cause.info()))
    })?;
    drop(tidied);

    let meshes = || {
        scene.nodes.iter().filter_map(|node| Some((node, node.mesh.as_ref().filter(|mesh| mesh.num_triangles > 0)?)))
    };
    let positions = meshes().flat_map(|(_, mesh)| mesh.vertices.iter().map(|&position| vector(position)));
    let mut model = Model { origin: origin::for_points(positions), ..Model::default() };
    let colors = meshes().flat_map(|(_, mesh)| mesh.vertex_color.values.iter());
    let white = Primitive::white_level(colors.map(|color| color.x.max(color.y).max(color.z) as f32));

    // Only the materials that faces wear are read.
    let mut worn = indexmap::IndexSet::new();
    for (node, mesh) in meshes() {
        if mesh.vertex_position.indices.iter().any(|&index| index as usize >= mesh.vertex_position.values.len()) {
            tidy::find_mistake(&text)?;
            bail!("it is not valid OBJ (a face uses a vertex that it lacks). Export it again");
        }
        let read_part = |part: &ufbx::MeshPart| {
            let number = mesh.materials.as_ref().get(part.index as usize).and_then(|own| own.element.name.parse().ok());
            let (material, _) = worn.insert_full(number.and_then(|number: usize| names.get_index(number).copied()));
            Primitive { material, ..read_faces(mesh, part, model.origin, white) }
        };
        let primitives = mesh.material_parts.iter().filter(|part| part.num_triangles > 0).map(read_part).collect();
        model.meshes.push(primitives);
        let own_name = Some(node.element.name.replace(tidy::HASH, "#")).filter(|own| !own.is_empty());
        model.place(own_name.as_deref().unwrap_or(name), model.meshes.len() - 1, Affine3A::IDENTITY);
    }
    let libraries = Libraries::read(libraries.into_iter(), sources);
    add_materials(&mut model, &Vec::from_iter(worn), &libraries, sources)?;
    Ok(model)
}

fn add_materials(model: &mut Model, names: &[Option<&str>], libraries: &Libraries, sources: &Sources) -> Result<()> {
    let definitions: Vec<_> = names.iter().map(|name| libraries.find((*name)?)).collect();
    if definitions.iter().any(Option::is_none) {
        model.warnings.extend_from_slice(&libraries.missing);
    }
    let has_colors = model.meshes.iter().flatten().any(|primitive| !primitive.colors.is_empty());
    let mut textures = TextureTable::default();
    for (name, definition) in names.iter().zip(&definitions) {
        let mut material = Material::unspecified(has_colors);
        if let Some(definition) = definition {
            definition.validate()?;
            sources.mark_used(&definition.library);
            let is_lost = name.filter(|_| definition.is_spectral());
            model
                .warnings
                .extend(is_lost.map(|name| format!("The spectral colours of the material {name:?} are ignored.")));
            material = materials::convert(definition, sources, &mut textures);
        } else if let Some(name) =
            name.filter(|name| libraries.missing.is_empty() && !["", "(null)", "None"].contains(name))
        {
            model.warnings.push(format!("No library defines the material {name:?}, so it is plain grey."));
        }
        model.add_material(name.filter(|name| !name.is_empty()).unwrap_or("Default"), material);
    }
    textures.decode_into(model, sources, None)?;

    // Some exporters write `d 0` for opaque. Nobody means a whole file to be invisible.
    let are_all_invisible = model.materials.iter().all(|(_, material)| material.alpha == 0.0);
    for (definition, (name, material)) in definitions.iter().zip(&mut model.materials) {
        if material.base_color_texture == NONE && material.transmission == 0.0 {
            material.base_color = definition.and_then(materials::color_without_map).unwrap_or(material.base_color);
        }
        if material.alpha == 0.0 {
            let outcome = if are_all_invisible {
                "which would leave nothing to see, so it is opaque"
            } else {
                "and so invisible"
            };
            model.warnings.push(format!("The material {name:?} is wholly transparent (d 0), {outcome}."));
        }
        if are_all_invisible {
            (material.alpha, material.alpha_mode) = (1.0, abi::ALPHA_OPAQUE);
        }
    }
    Ok(())
}

fn vector(value: ufbx::Vec3) -> DVec3 {
    DVec3::new(value.x, value.y, value.z)
}

/// `white` is the value of a white vertex's channels.
fn read_faces(mesh: &ufbx::Mesh, part: &ufbx::MeshPart, origin: DVec3, white: f32) -> Primitive {
    let is_smooth = !mesh.generated_normals || mesh.face_smoothing.iter().any(|&is_smooth| is_smooth);
    let (mut shape, mut known, mut corners) = (Primitive::default(), FxHashMap::default(), Vec::new());
    for &face in part.face_indices.iter() {
        ufbx::triangulate_face_vec(&mut corners, mesh, mesh.faces[face as usize]);
        for triangle in corners.as_chunks::<3>().0 {
            let vertices = triangle.map(|corner| {
                let corner = corner as usize;
                let normal = is_smooth.then(|| mesh.vertex_normal.indices[corner]);
                let uv = mesh.vertex_uv.exists.then(|| mesh.vertex_uv.indices[corner]);
                *known.entry((mesh.vertex_indices[corner], normal, uv)).or_insert_with(|| {
                    shape.positions.push((vector(mesh.vertex_position[corner]) - origin).as_vec3());
                    // A normal that is missing is rebuilt later.
                    let value = normal.map(|index| {
                        mesh.vertex_normal.values.as_ref().get(index as usize).copied().unwrap_or_default()
                    });
                    shape.normals.extend(value.map(|normal| vector(normal).as_vec3().normalize_or_zero()));
                    let value =
                        uv.map(|index| mesh.vertex_uv.values.as_ref().get(index as usize).copied().unwrap_or_default());
                    shape.uvs[0].extend(value.map(|uv| Vec2::new(uv.x as f32, 1.0 - uv.y as f32)));
                    shape.colors.extend(mesh.vertex_color.exists.then(|| {
                        // Only some vertices may have one.
                        let color = mesh.vertex_color.values.as_ref().get(mesh.vertex_color.indices[corner] as usize);
                        Primitive::linear_color(
                            color.map_or(Vec3::ONE, |color| DVec3::new(color.x, color.y, color.z).as_vec3() / white),
                        )
                    }));
                    shape.positions.len() as u32 - 1
                })
            });
            shape.triangles.push(vertices);
        }
    }
    shape
}
