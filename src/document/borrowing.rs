//! Puts parts of one preset onto another scene, which may be of any size and seen from anywhere.

use glam::Quat;

use super::Edit;
use crate::scene::{GROUND, Scene};
use crate::settings::{Asset, Camera, Ground, Light, MaterialOverride, Preset, Schema};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parts {
    pub features: bool,
    /// The lights and the environment.
    pub lights: bool,
    /// The ground, the photograph and the turntable.
    pub stage: bool,
    pub materials: bool,
}

impl Parts {
    pub const ALL: Self = Self { features: true, lights: true, stage: true, materials: true };
    pub const RIG: Self = Self { features: false, materials: false, ..Self::ALL };
}

/// What is open.
pub struct Subject<'a> {
    pub preset: &'a Preset,
    pub scene: &'a Scene,
    pub camera: Camera,
    /// It gets the lender's first material, if no names match.
    pub selected_material: &'a str,
}

pub fn borrow(lender: &Preset, parts: Parts, subject: &Subject, schema: &Schema) -> Edit {
    let setting = |name: &str| Edit::Setting(name.to_owned(), lender.settings.get(name).cloned());
    let exists = |asset: &Option<Asset>| !matches!(asset, Some(Asset::File(path)) if !path.is_file());
    let (their_view, mut edits) = (view_of(lender), Vec::new());
    let turn = subject.camera.azimuth() - their_view.azimuth();
    let scale = subject.camera.half_height() / their_view.half_height();

    if parts.features {
        edits.extend(schema.iter().filter(|own| own.group == "Features").map(|own| setting(&own.name)));
    }
    if parts.lights {
        let carried = |point| {
            subject.camera.target
                + Quat::from_rotation_y(turn.to_radians()).as_dquat() * (point - their_view.target) * f64::from(scale)
        };
        edits.extend(subject.preset.lights.keys().map(|name| Edit::Light(name.clone(), None)));
        // The lender's changes to its own scene's lamps mean nothing here.
        for (name, light) in lender.lights.iter().filter(|(name, _)| !Light::is_name_of_a_lamp(name)) {
            let moved = Light {
                position: carried(light.position),
                target: carried(light.target),
                size: light.size * scale,
                ..*light
            };
            edits.push(Edit::Light(name.clone(), Some(subject.scene.bring_indoors(moved, &subject.camera))));
        }
        let rotation = lender
            .settings
            .get("environment_rotation")
            .and_then(|value| value.as_float().or(value.as_integer().map(|whole| whole as f64)));
        edits.extend(exists(&lender.environment).then(|| Edit::Environment(lender.environment.clone())));
        edits.extend([Edit::EnvironmentBlur(lender.environment_blur), setting("environment_strength")]);
        edits.push(match ((rotation.unwrap_or(0.0) + f64::from(turn)) % 360.0).round() {
            0.0 => Edit::reset("environment_rotation"),
            angle => Edit::set("environment_rotation", angle),
        });
    }
    if parts.stage {
        edits.push(Edit::Ground(
            lender.ground.map(|ground| Ground { height: None, sweep: ground.sweep.map(|angle| angle + turn) }),
        ));
        edits.extend(lender.objects.get(GROUND).map(|change| Edit::Object(GROUND.to_owned(), change.clone())));
        edits.extend(lender.materials.get(GROUND).map(|change| Edit::Material(GROUND.to_owned(), change.clone())));
        edits.extend(exists(&lender.backdrop).then(|| Edit::Photograph(lender.backdrop.clone())));
        edits.push(Edit::Turntable(lender.turntable));
    }
    if parts.materials {
        let lent = || lender.materials.iter().filter(|(name, _)| *name != GROUND && !lender.lights.contains_key(*name));
        let mut matches: Vec<_> = lent()
            .filter(|(name, _)| subject.scene.material_names.contains(name))
            .map(|(name, change)| (name.as_str(), change))
            .collect();
        if matches.is_empty() && !subject.selected_material.is_empty() {
            matches.extend(lent().next().map(|(_, change)| (subject.selected_material, change)));
        }
        let fitted = |change: &MaterialOverride| MaterialOverride {
            subsurface_radius: change.subsurface_radius.map(|radius| radius * scale),
            ..change.clone()
        };
        edits.extend(matches.into_iter().map(|(name, change)| Edit::Material(name.to_owned(), fitted(change))));
    }
    Edit::Several(edits)
}

/// A preset with no camera framed its scene, whose size only its lights can tell.
fn view_of(preset: &Preset) -> Camera {
    preset.camera.unwrap_or_else(|| {
        let Some(light) = preset.lights.values().next() else { return Camera::framing([glam::Vec3::ZERO; 2]) };
        Camera::framing([glam::Vec3::ZERO; 2]).framed_on(light.target, light.distance() / Light::RIG_DISTANCE)
    })
}
