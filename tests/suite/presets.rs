use glam::{Vec3, vec3};
use kernelscope::settings::{Asset, Camera, Look, MaterialOverride, ObjectOverride, Preset, Schema, Settings};
use kernelscope::shot::Shot;

use crate::support::*;

fn resolved(preset: &Preset) -> Settings {
    Settings::resolve(&Schema::shipped(), &preset.settings)
}

#[test]
fn the_shipped_presets_are_valid_and_show_each_feature() {
    let shipped = Preset::shipped();
    assert!(shipped.len() >= 6);
    for (name, preset) in &shipped {
        assert!(
            resolved(preset).refusals().is_empty()
                && resolved(preset).withheld().is_empty()
                && !preset.description.is_empty(),
            "{name}"
        );
        assert!(preset.settings.keys().all(|setting| Schema::shipped().get(setting).is_ok()), "{name}");
    }
    assert!(resolved(&shipped["subsurface"]).flag("subsurface"));
    assert_eq!(
        [resolved(&shipped["cmj"]).choice("sampler"), resolved(&shipped["branched"]).choice("integrator")],
        ["cmj", "branched"]
    );
}

#[test]
fn a_preset_moves_with_its_files() {
    let (sandbox, elsewhere) = (Sandbox::new(), Sandbox::new());
    let scene = sandbox.write("job/scenes/glow.gltf", square_gltf().to_string());
    let mut preset = Preset::for_scene(Asset::File(scene));
    let position = glam::dvec3(0.1, 0.2, 0.3);
    preset.camera =
        Some(Camera { position, target: position.with_z(0.0), ..Camera::looking(Vec3::Z, Vec3::ZERO, 12.5) });
    preset.settings = "samples = 3\nfrom_the_future = 'kept'".parse().unwrap();
    preset
        .materials
        .insert("Glow".to_owned(), MaterialOverride { emission: Some(vec3(1.0, 2.0, 3.0)), ..Default::default() });
    preset.objects.insert(
        "Odd \"name\" ]\n".to_owned(),
        ObjectOverride {
            hidden: true,
            material: Some(MaterialOverride { look: Some(Look::Jade), ..Default::default() }),
            hidden_from: [kernelscope::settings::RayKind::Glossy].into(),
            shadow_catcher: true,
            subdivision: 2,
            placement: None,
        },
    );
    let path = sandbox.write("job/presets/mine.toml", "");
    preset.save(&path, &resolved(&preset)).unwrap();

    let text = sandbox.read("job/presets/mine.toml");
    assert_mentions(
        &text,
        &["version = 2", "scene = \"../scenes/glow.gltf\"", "position = [0.1, 0.2, 0.3]", "from_the_future = \"kept\""],
    );
    let loaded = Preset::load(&path).unwrap();
    assert!(Schema::shipped().iter().all(|setting| loaded.settings.contains_key(&setting.name)));
    let kept = |preset: &Preset| (preset.camera, Shot::new(preset, settings("")).staging.overrides, resolved(preset));
    assert_eq!(kept(&loaded), kept(&preset));

    std::fs::rename(sandbox.path("job"), elsewhere.path("moved")).unwrap();
    assert_eq!(elsewhere.render("moved/presets/mine.toml").at(3, 3), vec3(1.0, 2.0, 3.0));
    std::fs::remove_file(elsewhere.path("moved/scenes/glow.gltf")).unwrap();
    elsewhere.fails("render moved/presets/mine.toml --device cpu --out a.png", 1, &["scenes/glow.gltf"]);
}

/// The file was saved in format 1, and must never be edited.
#[test]
fn a_preset_in_format_1_opens_with_the_same_values() {
    let preset = Preset::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen/preset-1.toml").as_ref()).unwrap();
    let settings = resolved(&preset);
    assert!(
        settings.refusals().is_empty() && preset.settings.iter().all(|(name, value)| settings.table()[name] == *value)
    );
    assert_eq!((settings.count("samples"), settings.choice("sampler"), settings.number("exposure")), (300, "cmj", 0.5));
    assert_eq!((preset.scene, preset.environment), (Asset::builtin("studio"), Some(Asset::Nothing)));
    assert_eq!(preset.camera, Some(Camera::looking(vec3(1.0, 2.0, 7.0), Vec3::Y, 30.0)));
    assert_eq!((preset.materials["Gold"].look, preset.materials["Gold"].roughness), (Some(Look::Skin), Some(0.3)));
    assert!(
        preset.objects["Goblet"].hidden && preset.objects["Wax"].material.as_ref().unwrap().base_color == Some(Vec3::X)
    );
}

/// The same for format 2. Nothing in it is lost by a save.
#[test]
fn a_preset_in_format_2_opens_with_the_same_values() {
    let preset = Preset::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frozen/preset-2.toml").as_ref()).unwrap();
    assert!(resolved(&preset).refusals().is_empty() && resolved(&preset).flag("denoise"));
    assert_eq!(preset.camera.map(|camera| (camera.aperture, camera.focus)), Some((0.1, Some(glam::DVec3::X))));
    assert_eq!((preset.lights["Key light"].brightness, preset.ground.unwrap().height), (0.9, Some(-1.0)));
    assert_eq!((preset.materials["Gold"].look, preset.materials["Gold"].thin), (Some(Look::Marble), Some(true)));
    let again = Preset::from_pasted(&preset.text(&resolved(&preset)).unwrap()).unwrap();
    assert_eq!(again, preset.complete(&resolved(&preset)));
}

#[test]
fn a_preset_from_another_gpu_says_what_it_fell_back_to() {
    let sandbox = Sandbox::new();
    write_glow(&sandbox);
    sandbox.write("theirs.toml", "version = 1\nscene = 'glow.gltf'\ndevice = 'cuda:their-card:1234'");
    let output = sandbox.command("render theirs.toml --size 2x2 --out a.png").output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["cuda:their-card:1234", "Rendering on", "instead"]);
    succeeded(output);
}

#[test]
fn a_feature_that_supported_withholds_is_saved_and_warned_of() {
    let sandbox = Sandbox::new();
    let preset =
        Preset { settings: "sampler = 'cmj'".parse().unwrap(), ..Preset::for_scene(Asset::File(write_glow(&sandbox))) };
    preset.save(&sandbox.path("p.toml"), &resolved(&preset)).unwrap();
    assert_mentions(&sandbox.read("p.toml"), &["sampler = \"cmj\"", "feature_set = \"supported\""]);

    let output = sandbox.command("render p.toml --device cpu --size 2x2 --out a.png").output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["warning: sampler=cmj", "feature_set=experimental"]);
    succeeded(output);
}

#[test]
fn a_preset_typed_on_windows_opens_the_same() {
    let sandbox = Sandbox::new();
    let clean = Preset::load(
        &sandbox
            .write("a/p.toml", "version = 1\nscene = 'in/s.glb'\n[settings]\nclamp = 2.0\nfilter = 'box'\nsamples = 8"),
    )
    .unwrap();
    let typed =
        "\u{feff}version = 1\r\nscene = 'in\\s.glb'\r\n[settings]\r\nclamp = 2\r\nfilter = 'Box'\r\nsamples = 8.0\r\n";
    for bytes in [typed.as_bytes().to_vec(), typed.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        let preset = Preset::load(&sandbox.write("a/p.toml", bytes)).unwrap();
        assert_eq!((&preset.scene, resolved(&preset)), (&clean.scene, resolved(&clean)));
    }
}

#[test]
fn a_bad_preset_is_named_and_left_untouched() {
    let sandbox = Sandbox::new();
    let start = "version = 1\nscene = 'builtin:alcove'\n";
    let cases: [(String, &[&str]); 7] = [
        ("version = 4\nscenes = []".to_owned(), &["format 4", "Upgrade"]),
        ("[package]".to_owned(), &["version = 3"]),
        (format!("{start}[settings]\nclamp = 0,5"), &["line 4"]),
        (format!("{start}compiler_flags = ['-fplugin=x']"), &["line 3", "compiler_flags"]),
        (format!("{start}[settings]\nsamples = -1"), &["samples", "from 1"]),
        (format!("{start}[camera]\nposition = [0, 0, 0]\ntarget = [0, 0, 0]"), &["position and target"]),
        (format!("{start}[materials.Ball]\nroughness = 7"), &["roughness", "Ball", "from 0 to 1"]),
    ];
    for (text, mentions) in cases {
        sandbox.write("bad.toml", &text);
        sandbox.fails("render bad.toml --device cpu --out a.png", 1, &[mentions, &["bad.toml"]].concat());
        assert_eq!(sandbox.read("bad.toml"), text);
    }
}
