use fastrand::Rng;
use glam::{DVec3, Vec3};

use super::*;
use crate::scene::{GROUND, Scene, builtin};
use crate::settings::{AddedModel, Asset, Camera, Ground, Light, MaterialOverride, ObjectOverride, Placement, Schema};

fn blank(scene: &str) -> Work {
    Work::new(Preset::for_scene(Asset::builtin(scene)), None)
}

fn any_edit(random: &mut Rng) -> Edit {
    let name = random.choice(["Ball", "Key light", GROUND, "Model 2: Ball", "Model 3: Ball"]).unwrap().to_owned();
    let camera = Camera::looking(Vec3::new(random.f32(), 1.0, 2.0), Vec3::ZERO, 30.0);
    let placement = Placement { offset: DVec3::X * random.f64(), ..Placement::default() };
    match random.u32(..13) {
        0 => Edit::set("samples", random.i64(1..4)),
        1 => Edit::reset("samples"),
        2 => Edit::Camera(random.bool().then_some(camera)),
        3 => Edit::SceneCamera(random.bool().then_some(name)),
        4 => Edit::Material(
            name,
            MaterialOverride { roughness: random.bool().then(|| random.f32()), ..Default::default() },
        ),
        5 => Edit::Object(
            name,
            ObjectOverride { hidden: random.bool(), placement: Some(placement), ..Default::default() },
        ),
        6 => Edit::Light(name, random.bool().then(|| Light::rig(&camera, 1.0)[0].1)),
        7 => Edit::Ground(random.bool().then(Ground::default)),
        8 => Edit::Model(random.usize(..3), AddedModel { file: Asset::builtin("alcove"), is_fitted: true, placement }),
        9 => Edit::RemoveModel(random.usize(..3)),
        10 => Edit::Turntable(random.bool().then_some(48)),
        11 => Edit::Replace(Box::new(blank("alcove").preset)),
        _ => any_edit(random).with_experimental(),
    }
}

#[test]
fn undo_and_redo_retrace_random_edits_exactly() {
    for seed in 0..50 {
        let (mut random, mut document) = (Rng::with_seed(seed), Document::new(blank("alcove")));
        let mut states = vec![document.work().clone()];
        for _ in 0..40 {
            match random.u32(..12) {
                0 => document.open(blank(random.choice(["studio", "carvings"]).unwrap())),
                _ => (0..random.u32(1..4)).for_each(|_| document.apply(any_edit(&mut random))),
            }
            document.end_step();
            states.extend(Some(document.work().clone()).filter(|work| states.last() != Some(work)));
        }
        for state in states.iter().rev().skip(1) {
            assert!(document.undo() && document.work() == state, "seed {seed}");
        }
        assert!(!document.undo());
        for state in &states[1..] {
            assert!(document.redo() && document.work() == state, "seed {seed}");
        }
        assert!(!document.can_redo());
    }
}

#[test]
fn the_device_and_a_save_are_no_steps() {
    let (folder, mut document) = (tempfile::tempdir().unwrap(), Document::new(blank("alcove")));
    let (path, settings) =
        (folder.path().join("mine.toml"), Settings::resolve(&Schema::shipped(), &Default::default()));
    document.apply(Edit::set("subsurface", true).with_experimental());
    document.set_device("cpu");
    document.save(&path, document.preset().clone(), &settings).unwrap();
    assert!(!document.work().is_unsaved() && Preset::load(&path).unwrap().settings["subsurface"] == true.into());

    assert!(document.undo() && !document.can_undo());
    let (work, preset) = (document.work(), document.preset());
    assert!(work.is_unsaved() && preset.settings.is_empty() && work.path == Some(path));
    assert_eq!((preset.name.as_str(), preset.device.as_deref()), ("mine", Some("cpu")));
}

#[test]
fn a_cancelled_step_leaves_nothing_to_redo() {
    let mut document = Document::new(blank("alcove"));
    document.open(blank("studio"));
    document.cancel_step();
    assert!(*document.work() == blank("alcove") && !document.can_undo() && !document.can_redo());
}

#[test]
fn the_overrides_of_later_models_follow_them() {
    let mut preset = blank("alcove").preset;
    for index in 0..2 {
        let hidden = ObjectOverride { subdivision: index as u32 + 1, ..Default::default() };
        Edit::Model(index, AddedModel { file: Asset::Nothing, is_fitted: true, placement: Placement::default() })
            .apply_to(&mut preset);
        Edit::Object(AddedModel::prefix(index) + "Ball", hidden).apply_to(&mut preset);
    }
    Edit::RemoveModel(0).apply_to(&mut preset);
    assert_eq!(
        Vec::from_iter(preset.objects.iter().map(|(name, own)| (name.as_str(), own.subdivision))),
        [("Model 2: Ball", 2)]
    );
}

#[test]
fn a_borrowed_rig_stands_around_the_new_subject_as_it_did_around_its_own() {
    let (their_view, camera) =
        (Camera::looking(Vec3::Z * 4.0, Vec3::ZERO, 30.0), Camera::looking(Vec3::X * 500.0, Vec3::X * 100.0, 30.0));
    let lights = Light::rig(&their_view, 1.0).map(|(name, light)| (name.to_owned(), light)).into();
    let lender = Preset { camera: Some(their_view), lights, ..blank("studio").preset };
    let (scene, mut preset) = (Scene::pack(builtin::scene("alcove").unwrap()).unwrap(), blank("alcove").preset);
    borrow(
        &lender,
        Parts::RIG,
        &Subject { preset: &preset, scene: &scene, camera, selected_material: "" },
        &Schema::shipped(),
    )
    .apply_to(&mut preset);
    for (name, expected) in Light::rig(&camera, 100.0) {
        let light = preset.lights[name];
        assert!(
            light.position.distance(expected.position) < 0.01 && (light.size - expected.size).abs() < 0.01,
            "{name}"
        );
    }
}
