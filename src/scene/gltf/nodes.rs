//! What a glTF scene's nodes place: objects, cameras and lamps.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use glam::{Affine3A, DMat4, DVec3, Vec3};
use gltf::camera::Projection;
use gltf::khr_lights_punctual::{Kind, Light};
use rayon::prelude::*;
use serde::Deserialize;

use super::animation::{Animation, Placement, rest_matrix};
use super::deformation::Deformation;
use super::{File, meshes};
use crate::abi::Lamp;
use crate::scene::{Model, ModelCamera, origin};
use crate::settings::Camera;

const MAX_NODE_DEPTH: usize = 1000;
/// glTF's lamps are in candela and lux. Blender converts them so, and then emission of 1 is radiance of 1.
const LUMENS_A_WATT: f32 = 683.0;

fn affine(matrix: DMat4) -> Affine3A {
    Affine3A::from_mat4(matrix.as_mat4())
}

/// Of the default scene.
pub fn read(file: &File, model: &mut Model) -> Result<()> {
    let mut animation = Animation::read(file, &mut model.warnings);
    model.duration = animation.duration();
    let (nodes, mut placements) = place(file, &mut animation)?;
    model.origin = origin::for_points(nodes.iter().flat_map(|node| corners(node, placements[node.index()].as_ref())));
    if model.origin != DVec3::ZERO {
        let shift = DMat4::from_translation(-model.origin);
        placements.iter_mut().flatten().for_each(|placement| *placement = placement.map(move |matrix| shift * matrix));
    }
    let placed = || nodes.iter().filter_map(|node| Some((node, placements[node.index()].as_ref()?)));

    let (mut used, mut shared, mut namesakes) = (Vec::new(), HashMap::new(), HashMap::new());
    for (node, placement) in placed() {
        let Some(mesh) = node.mesh() else { continue };
        let name = node.name().or(mesh.name()).map_or_else(|| format!("Object {}", node.index()), str::to_owned);
        // Edits go by name, and Sketchfab gives many nodes the same one.
        let earlier: u32 = *namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        let name = if earlier == 0 { name } else { format!("{name}.{earlier:03}") };
        let deformation = Deformation::read(file, node, &placements, &mut animation)?;
        let is_skinned = deformation.as_ref().is_some_and(Deformation::is_skinned);
        let placement = if is_skinned { &Placement::default() } else { placement };
        let index = *shared.entry((mesh.index(), deformation.is_some().then(|| node.index()))).or_insert_with(|| {
            used.push((mesh, deformation));
            used.len() - 1
        });
        for copy in meshes::copies(file, node)? {
            model.place(&name, index, affine(placement.at_rest) * copy);
            if let Some(track) = placement.track.clone() {
                model.animate_last(move |time| affine(track(time)) * copy);
            }
        }
    }
    add_meshes(file, used, model)?;

    for (node, placement) in placed() {
        node.camera().into_iter().for_each(|camera| add_camera(node, &camera, placement, model));
        model.lamps.extend(node.light().map(|light| placement.map(lamp(&light))));
    }
    Ok(())
}

/// Two opposite corners of each of the node's primitives, as far as the file states them. A skin places its mesh elsewhere.
fn corners(node: &gltf::Node, placement: Option<&Placement>) -> Vec<DVec3> {
    let (Some(mesh), Some(placement), None) = (node.mesh(), placement, node.skin()) else { return Vec::new() };
    let positions = mesh.primitives().filter_map(|primitive| primitive.get(&gltf::Semantic::Positions));
    let of_positions = |stored: gltf::Accessor| {
        let scale = if stored.normalized() { meshes::full_scale(stored.data_type()) } else { 1.0 };
        [stored.min(), stored.max()].map(|corner| Some(DVec3::deserialize(corner?).ok()? / f64::from(scale)))
    };
    positions.flat_map(of_positions).flatten().map(|corner| placement.at_rest.transform_point3(corner)).collect()
}

/// The visible nodes, depth first, and by each node's index where it is in the world.
fn place<'a>(file: &'a File, animation: &mut Animation) -> Result<(Vec<gltf::Node<'a>>, Vec<Option<Placement>>)> {
    let document = &file.document;
    let roots = document.default_scene().into_iter().flat_map(|scene| scene.nodes());
    let mut pending: Vec<_> = roots.map(|node| (node, Placement::default(), 1, true)).collect();
    pending.reverse();
    let (mut nodes, mut placements) = (Vec::new(), vec![None; document.nodes().len()]);
    while let Some((node, parent, depth, is_visible)) = pending.pop() {
        ensure!(depth <= MAX_NODE_DEPTH, "its nodes are nested more than {MAX_NODE_DEPTH} deep. Flatten the hierarchy");
        let is_visible =
            is_visible && node.extension_value("KHR_node_visibility").is_none_or(|own| own["visible"] != false);
        let world = Placement {
            at_rest: parent.at_rest * rest_matrix(file, &node),
            track: animation.take_track(file, &node, &parent),
        };
        let first_child = pending.len();
        pending.extend(node.children().map(|child| (child, world.clone(), depth + 1, is_visible)));
        pending[first_child..].reverse();
        ensure!(
            placements[node.index()].replace(world).is_none(),
            "node {} has two parents, or is its own ancestor. Export it again",
            node.index()
        );
        nodes.extend(is_visible.then_some(node));
    }
    Ok((nodes, placements))
}

fn add_meshes(file: &File, used: Vec<(gltf::Mesh, Option<Deformation>)>, model: &mut Model) -> Result<()> {
    model.meshes = used
        .par_iter()
        .map(|(mesh, deformation)| meshes::read(file, mesh, deformation.is_some()))
        .collect::<Result<_>>()?;
    let skipped: usize =
        used.iter().zip(&model.meshes).map(|((mesh, _), read)| mesh.primitives().len() - read.len()).sum();
    if skipped > 0 {
        model.warnings.push(format!("{skipped} sets of points or lines have no surface, and are left out."));
    }
    for (index, (_, deformation)) in used.into_iter().enumerate() {
        let Some(deformation) = deformation else { continue };
        let stored = std::mem::take(&mut model.meshes[index]);
        model.meshes[index] = deformation.apply(&stored, None);
        if deformation.is_animated() {
            model.mesh_tracks.push((index, Arc::new(move |time| deformation.apply(&stored, Some(time)))));
        }
    }
    Ok(())
}

fn lamp(light: &Light) -> impl Fn(DMat4) -> Lamp + use<> {
    let (cone_scale, cone_offset) = match light.kind() {
        Kind::Spot { inner_cone_angle, outer_cone_angle } => {
            let scale = 1.0 / (inner_cone_angle.cos() - outer_cone_angle.cos()).max(1e-3);
            (scale, -outer_cone_angle.cos() * scale)
        }
        Kind::Point | Kind::Directional => (0.0, 1.0),
    };
    let intensity = (Vec3::from(light.color()) * light.intensity() / LUMENS_A_WATT).max(Vec3::ZERO);
    let is_distant: u32 = matches!(light.kind(), Kind::Directional).into();
    let inverse_range = light.range().filter(|&range| range > 0.0 && is_distant == 0).map_or(0.0, f32::recip);
    move |matrix| {
        let (position, direction) =
            (matrix.w_axis.truncate().as_vec3(), -matrix.z_axis.truncate().as_vec3().normalize_or(Vec3::Z));
        Lamp { position, is_distant, intensity, cone_scale, direction, cone_offset, inverse_range, padding: [0; 3] }
    }
}

fn add_camera(node: &gltf::Node, camera: &gltf::Camera, placement: &Placement, model: &mut Model) {
    let transform = affine(placement.at_rest);
    let (position, forward) = (Vec3::from(transform.translation), -Vec3::from(transform.z_axis).normalize());
    // glTF has no target, so orbit about the middle of the objects ahead.
    let centers = model.objects.iter().filter_map(|object| {
        Some(object.world_from_object.transform_point3(*model.meshes[object.mesh].first()?.positions.first()?))
    });
    let mut depths: Vec<f32> = centers
        .map(|center| (center - position).dot(forward))
        .filter(|depth| depth.is_finite() && *depth > 0.0)
        .collect();
    depths.sort_by(f32::total_cmp);
    // Too near a target would lose the direction to rounding.
    let depth = depths.get(depths.len() / 2).copied().unwrap_or(1.0).max(position.length() * 0.1);

    let (field_of_view, orthographic_height, depth_range) = match camera.projection() {
        Projection::Perspective(lens) => {
            (lens.yfov().to_degrees(), None, [lens.znear(), lens.zfar().unwrap_or(f32::MAX)])
        }
        Projection::Orthographic(lens) => (35.0, Some(2.0 * lens.ymag().abs()), [lens.znear(), lens.zfar()]),
    };
    let view = placement.map(move |matrix| {
        let [up, back, position] = [matrix.y_axis, matrix.z_axis, matrix.w_axis].map(|column| column.truncate());
        let camera = Camera::looking(position, position - back.normalize() * f64::from(depth), field_of_view);
        Camera { up: up.normalize().as_vec3(), orthographic_height, ..camera }
    });
    let is_free = |name: &&str| model.cameras.iter().all(|taken| taken.name != *name);
    let name = node
        .name()
        .or(camera.name())
        .filter(is_free)
        .map_or_else(|| format!("Camera {}", model.cameras.len() + 1), str::to_owned);
    match view.at_rest.validate() {
        Ok(()) => model.cameras.push(ModelCamera { name, view, depth_range, poses: Vec::new() }),
        Err(cause) => model.warnings.push(format!("The camera {name:?} is ignored: {cause}.")),
    }
}
