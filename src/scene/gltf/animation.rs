//! glTF's animation of nodes. All of a file's animations play at once, and the first to move a property wins.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::{DMat4, DQuat, DVec3, DVec4, Quat, Vec3, Vec4};
use gltf::animation::{Interpolation, Property};

use serde::Deserialize;

use super::File;
use super::meshes::{items, scalars, vectors};
use crate::scene::{Animated, Track};

struct Curve {
    times: Vec<f32>,
    /// A cubic spline has a slope before and after each value.
    values: Vec<Vec4>,
    interpolation: Interpolation,
}

impl Curve {
    /// Morph weights give a curve for each target, and anything else gives one.
    fn read(file: &File, sampler: &gltf::animation::Sampler, property: Property) -> Result<Vec<Self>> {
        let (times, output): (Vec<f32>, _) = (items::<f32>(file, &sampler.input())?.collect(), Some(sampler.output()));
        let values: Vec<Vec4> = match property {
            Property::Rotation => vectors::<4, Vec4>(file, output)?,
            Property::MorphTargetWeights => scalars(file, &sampler.output())?.into_iter().map(Vec4::splat).collect(),
            _ => vectors::<3, Vec3>(file, output)?.iter().map(|value| value.extend(0.0)).collect(),
        };
        let interpolation = sampler.interpolation();
        let keys = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let curves = if property == Property::MorphTargetWeights { (values.len() / keys.max(1)).max(1) } else { 1 };
        ensure!(keys > 0 && times.is_sorted() && values.len() == keys * curves, "its keys are missing or out of order");
        let curve = |first: usize| Self {
            times: times.clone(),
            values: values[first..].iter().step_by(curves).copied().collect(),
            interpolation,
        };
        Ok((0..curves).map(curve).collect())
    }

    /// Before the first key and after the last, it holds still.
    fn at(&self, time: f32, blend: impl Fn(Vec4, Vec4, f32) -> Vec4) -> Vec4 {
        let passed = self.times.partition_point(|&key| key <= time);
        let (before, after) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let span = self.times[after] - self.times[before];
        let t = if span > 0.0 { (time - self.times[before]) / span } else { 0.0 };
        match self.interpolation {
            Interpolation::Step => self.values[before],
            Interpolation::Linear => blend(self.values[before], self.values[after], t),
            Interpolation::CubicSpline => {
                let (from, to) = (&self.values[3 * before..], &self.values[3 * after..]);
                let slopes = (from[2] * (1.0 - t) - to[0] * t) * (span * t * (1.0 - t));
                from[1].lerp(to[1], t * t * (3.0 - 2.0 * t)) + slopes
            }
        }
    }
}

/// By node.
#[derive(Default)]
pub struct Animation {
    /// Translation, rotation and scale.
    transforms: HashMap<usize, [Option<Curve>; 3]>,
    weights: HashMap<usize, Vec<Curve>>,
}

impl Animation {
    /// A curve that cannot be read is named in a warning, and its node does without it.
    pub fn read(file: &File, warnings: &mut Vec<String>) -> Self {
        let mut animation = Self::default();
        for channel in file.document.animations().flat_map(|animation| animation.channels()) {
            let (node, property) = (channel.target().node().index(), channel.target().property());
            let slot = [Property::Translation, Property::Rotation, Property::Scale]
                .iter()
                .position(|&known| known == property);
            let read = Curve::read(file, &channel.sampler(), property);
            match (read.with_context(|| format!("An animation of node {node} is ignored")), slot) {
                (Ok(mut curves), Some(slot)) => {
                    _ = animation.transforms.entry(node).or_default()[slot].get_or_insert(curves.remove(0))
                }
                (Ok(curves), None) => _ = animation.weights.entry(node).or_insert(curves),
                (Err(cause), _) => warnings.push(format!("{cause:#}.")),
            }
        }
        animation
    }

    /// The time of the last key.
    pub fn duration(&self) -> f32 {
        let curves = self.transforms.values().flatten().flatten().chain(self.weights.values().flatten());
        curves.filter_map(|curve| curve.times.last().copied()).fold(0.0, f32::max)
    }

    pub fn take_weights(&mut self, node: &gltf::Node) -> Option<Track<Vec<f32>>> {
        let curves = self.weights.remove(&node.index())?;
        Some(Arc::new(move |time| curves.iter().map(|curve| curve.at(time, Vec4::lerp).x).collect()))
    }

    /// The node's place in the world over time, unless neither it nor its `parent` is animated.
    pub fn take_track(&mut self, file: &File, node: &gltf::Node, parent: &Placement) -> Option<Track<DMat4>> {
        let curves = self.transforms.remove(&node.index());
        if curves.is_none() && parent.track.is_none() {
            return None;
        }
        let (parent, at_rest, (translation, rotation, scale)) =
            (parent.clone(), rest_matrix(file, node), node.transform().decomposed());
        let own = move |time: f32| {
            let Some([moves, turns, grows]) = &curves else { return at_rest };
            let vector = |curve: &Option<Curve>, rest: [f32; 3]| -> Vec3 {
                curve.as_ref().map_or(rest.into(), |curve| curve.at(time, Vec4::lerp).truncate())
            };
            let unit = |value: Vec4| Quat::from_vec4(value.normalize_or(Vec4::W));
            let turn = turns
                .as_ref()
                .map_or(rotation.into(), |curve| curve.at(time, |a, b, t| unit(a).slerp(unit(b), t).into()));
            let place = moves.as_ref().map_or(at_rest.w_axis.truncate(), |_| vector(moves, translation).as_dvec3());
            DMat4::from_scale_rotation_translation(vector(grows, scale).as_dvec3(), unit(turn).as_dquat(), place)
        };
        Some(Arc::new(move |time| parent.at(Some(time)) * own(time)))
    }
}

/// Where a node is in the world.
pub type Placement = Animated<DMat4>;

/// It is read in double precision, since a node may lie at map coordinates.
pub fn rest_matrix(file: &File, node: &gltf::Node) -> DMat4 {
    let json = &file.json["nodes"][node.index()];
    DMat4::deserialize(&json["matrix"]).unwrap_or_else(|_| {
        DMat4::from_scale_rotation_translation(
            DVec3::deserialize(&json["scale"]).unwrap_or(DVec3::ONE),
            DQuat::from_vec4(DVec4::deserialize(&json["rotation"]).unwrap_or_default().normalize_or(DVec4::W)),
            DVec3::deserialize(&json["translation"]).unwrap_or_default(),
        )
    })
}
