//! Morph targets and skins. A deformed mesh is posed at one time, and so is not blurred by its own motion.

use anyhow::{Context, Result, ensure};
use glam::{Mat3, Mat4, Vec3, Vec4};
use gltf::Semantic;

use super::File;
use super::animation::{Animation, Placement};
use super::meshes::{self, items, vectors};
use crate::scene::{Primitive, Track};

/// What moves one primitive's vertices.
struct Rig {
    /// For each target, the offsets of the positions and of the normals.
    targets: Vec<[Vec<Vec3>; 2]>,
    /// Four joints and their weights for each vertex, in as many sets as the file has.
    influences: Vec<[Vec<Vec4>; 2]>,
}

pub struct Deformation {
    weights: Vec<f32>,
    weight_track: Option<Track<Vec<f32>>>,
    /// Each with its inverse bind matrix.
    joints: Vec<(Placement, Mat4)>,
    rigs: Vec<Rig>,
}

impl Deformation {
    /// Nothing if the node's mesh is always as it is stored.
    pub fn read(
        file: &File,
        node: &gltf::Node,
        placements: &[Option<Placement>],
        animation: &mut Animation,
    ) -> Result<Option<Self>> {
        let Some(mesh) = node.mesh() else { return Ok(None) };
        let (weights, weight_track) =
            (node.weights().or(mesh.weights()).unwrap_or_default().to_vec(), animation.take_weights(node));
        if node.skin().is_none() && weight_track.is_none() && weights.iter().all(|&weight| weight == 0.0) {
            return Ok(None);
        }

        let mut joints = Vec::new();
        if let Some(skin) = node.skin() {
            let mut binds = skin
                .inverse_bind_matrices()
                .map(|accessor| items::<[[f32; 4]; 4]>(file, &accessor))
                .transpose()?
                .into_iter()
                .flatten();
            let mut bind = || binds.next().map_or(Mat4::IDENTITY, |columns| Mat4::from_cols_array_2d(&columns));
            joints.extend(skin.joints().map(|joint| (placements[joint.index()].clone().unwrap_or_default(), bind())));
        }
        let rig = |primitive: gltf::Primitive| -> Result<Rig> {
            let target = |target: gltf::mesh::MorphTarget| {
                Ok([vectors::<3, _>(file, target.positions())?, vectors::<3, _>(file, target.normals())?])
            };
            let sets = (0..)
                .map_while(|set| primitive.get(&Semantic::Joints(set)).zip(primitive.get(&Semantic::Weights(set))));
            let influence =
                |(joints, weights)| Ok([vectors::<4, _>(file, Some(joints))?, vectors::<4, _>(file, Some(weights))?]);
            let influences: Vec<[Vec<Vec4>; 2]> =
                sets.filter(|_| !joints.is_empty()).map(influence).collect::<Result<_>>()?;
            let count = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
            ensure!(
                influences.iter().flatten().all(|values| values.len() == count),
                "its skin lacks vertices. Export it again"
            );
            Ok(Rig { targets: primitive.morph_targets().map(target).collect::<Result<_>>()?, influences })
        };
        let rigs = meshes::surfaces(&mesh)
            .map(rig)
            .collect::<Result<_>>()
            .with_context(|| format!("in node {}", node.index()))?;
        Ok(Some(Self { weights, weight_track, joints, rigs }))
    }

    /// Its joints then place it in the world, and its own node does not.
    pub fn is_skinned(&self) -> bool {
        self.rigs.iter().any(|rig| !rig.influences.is_empty())
    }

    pub fn is_animated(&self) -> bool {
        self.weight_track.is_some() || self.joints.iter().any(|(joint, _)| joint.track.is_some())
    }

    /// With no time, in the pose that the file stores.
    pub fn apply(&self, stored: &[Primitive], time: Option<f32>) -> Vec<Primitive> {
        let weights =
            self.weight_track.as_ref().zip(time).map_or_else(|| self.weights.clone(), |(track, time)| track(time));
        let matrices: Vec<Mat4> = self.joints.iter().map(|(joint, bind)| joint.at(time).as_mat4() * *bind).collect();
        let mut mesh = stored.to_vec();
        for (primitive, rig) in mesh.iter_mut().zip(&self.rigs) {
            for (offsets, &weight) in rig.targets.iter().zip(&weights).filter(|(_, weight)| **weight != 0.0) {
                for (values, offsets) in [&mut primitive.positions, &mut primitive.normals].into_iter().zip(offsets) {
                    values.iter_mut().zip(offsets).for_each(|(value, offset)| *value += *offset * weight);
                }
            }
            for index in (0..primitive.positions.len()).filter(|_| !rig.influences.is_empty()) {
                let pulls = rig
                    .influences
                    .iter()
                    .flat_map(|[joints, weights]| joints[index].to_array().into_iter().zip(weights[index].to_array()));
                let blend: Mat4 =
                    pulls.filter_map(|(joint, weight)| Some(*matrices.get(joint as usize)? * weight)).sum();
                // Rounded weights do not quite add up to 1, and a vertex with none stays.
                let blend = if blend.w_axis.w > 0.0 { blend / blend.w_axis.w } else { Mat4::IDENTITY };
                primitive.positions[index] = blend.transform_point3(primitive.positions[index]);
                if let Some(normal) = primitive.normals.get_mut(index) {
                    *normal = Mat3::from_mat4(blend).inverse().transpose() * *normal;
                }
            }
        }
        mesh
    }
}
