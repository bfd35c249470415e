//! Imports OBJ files, with their MTL libraries.

mod materials;

use anyhow::{Result, anyhow, ensure};
use glam::{Affine3A, DVec3, Vec2};
use regex::Regex;
use rustc_hash::FxHashMap;

use super::sources::Sources;
use super::textures::TextureTable;
use super::{Model, Primitive, limits};
use crate::abi::{Material, NONE};
use crate::files;

pub fn import(bytes: &[u8], name: &str, sources: &Sources) -> Result<Model> {
    // OBJ has no header. Each face is a triangle at least.
    limits::triangles(memchr::memmem::find_iter(bytes, b"\nf ").count() as u64)?;
    let (mut text, mut model) = (files::decode_text(bytes), Model::default());
    // As old Macs end their lines.
    if !text.trim_end().contains('\n') {
        text = text.replace('\r', "\n");
    }
    let libraries = read_libraries(&text, sources, &mut model.warnings);
    let options = ufbx::LoadOpts {
        file_format: ufbx::FileFormat::Obj,
        obj_mtl_data: libraries.as_bytes().into(),
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        generate_missing_normals: true,
        ..Default::default()
    };
    // The library takes group 0 for a smooth one, and gives up on faces that name normals in a file that has none.
    text.push_str("\nvn 0 0 0\nvt 0 0\n");
    let scene = ufbx::load_memory(Regex::new(r"(?mR)^s 0$")?.replace_all(&text, "s off").as_bytes(), options)
        .map_err(|cause| anyhow!("it is not valid OBJ ({} {}). Export it again", cause.description, cause.info()))?;
    drop(text);

    let (mut textures, is_blenders) = (TextureTable::default(), libraries.starts_with("# Blender"));
    for material in &scene.materials {
        model.add_material(&material.element.name, materials::convert(material, is_blenders, sources, &mut textures));
    }
    for node in &scene.nodes {
        let Some(mesh) = node.mesh.as_ref().filter(|mesh| mesh.num_triangles > 0) else { continue };
        let has_its_vertices =
            mesh.vertex_position.indices.iter().all(|&index| (index as usize) < mesh.vertex_position.values.len());
        ensure!(has_its_vertices, "it is not valid OBJ (a face uses a vertex that it lacks). Export it again");
        let read_part = |part: &ufbx::MeshPart| {
            let own =
                mesh.materials.as_ref().get(part.index as usize).map(|material| material.element.typed_id as usize);
            Primitive { material: own.unwrap_or(scene.materials.len()), ..read_faces(mesh, part) }
        };
        model.meshes.push(mesh.material_parts.iter().map(read_part).collect());
        let own_name = Some(&*node.element.name).filter(|own| !own.is_empty());
        model.place(own_name.unwrap_or(name), model.meshes.len() - 1, Affine3A::IDENTITY);
    }
    if model.meshes.iter().flatten().any(|primitive| primitive.material == model.materials.len()) {
        let has_colors = model.meshes.iter().flatten().any(|primitive| !primitive.colors.is_empty());
        model.add_material("Default", Material::unspecified(has_colors));
    }
    textures.decode_into(&mut model)?;
    for (read, (_, material)) in scene.materials.iter().zip(&mut model.materials) {
        if material.base_color_texture == NONE {
            material.base_color = materials::color_without_map(read);
        }
    }
    Ok(model)
}

/// The text of them all. A line names one library, whose name may hold spaces, or several.
fn read_libraries(text: &str, sources: &Sources, warnings: &mut Vec<String>) -> String {
    let lines = text.lines().filter_map(|line| line.trim().strip_prefix("mtllib"));
    let mut libraries = String::new();
    for names in lines.collect::<indexmap::IndexSet<_>>() {
        let are_several = !sources.has(names) && names.split_whitespace().any(|name| sources.has(name));
        for name in if are_several { names.split_whitespace().collect() } else { vec![names] } {
            match sources.read(name) {
                Ok(library) => libraries += &(files::decode_text(&library).replace('\r', "\n") + "\n"),
                Err(cause) => warnings.push(format!("The materials are left out: {cause:#}.")),
            }
        }
    }
    libraries
}

fn read_faces(mesh: &ufbx::Mesh, part: &ufbx::MeshPart) -> Primitive {
    let vector = |value: ufbx::Vec3| DVec3::new(value.x, value.y, value.z).as_vec3();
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
                    shape.positions.push(vector(mesh.vertex_position[corner]));
                    // A normal that is missing is rebuilt later.
                    let value = normal.map(|index| {
                        mesh.vertex_normal.values.as_ref().get(index as usize).copied().unwrap_or_default()
                    });
                    shape.normals.extend(value.map(|normal| vector(normal).normalize_or_zero()));
                    let value =
                        uv.map(|index| mesh.vertex_uv.values.as_ref().get(index as usize).copied().unwrap_or_default());
                    shape.uvs[0].extend(value.map(|uv| Vec2::new(uv.x as f32, 1.0 - uv.y as f32)));
                    shape.colors.extend(mesh.vertex_color.exists.then(|| {
                        // Only some vertices may have one.
                        let color = mesh.vertex_color.values.as_ref().get(mesh.vertex_color.indices[corner] as usize);
                        Primitive::linear_color(
                            color.map_or(DVec3::ONE, |color| DVec3::new(color.x, color.y, color.z)).as_vec3(),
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
