//! How one preset differs from another, in words.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use toml::Value;

use super::{Shot, Staging};
use crate::settings::{AddedModel, Asset, Overrides, Preset, Schema, Settings, value_text};

/// A line for each change that could show in the picture.
pub fn changes_between(earlier: &Preset, later: &Preset, schema: &Arc<Schema>) -> Vec<String> {
    let [before, after] = [earlier, later].map(|preset| facts(preset, schema));
    let names: IndexSet<&String> = after.keys().chain(before.keys()).collect();
    let describe = |name: &String| match (before.get(name), after.get(name)) {
        (Some(old), Some(new)) => (old != new).then(|| format!("{name}: {old} → {new}")),
        (None, new) => Some(format!("{name}: {}", new?)),
        (Some(old), None) => Some(format!("{name}: no longer {old}")),
    };
    let moved = (later.camera != earlier.camera).then(|| "The camera".to_owned());
    moved.into_iter().chain(names.into_iter().filter_map(describe)).collect()
}

fn facts(preset: &Preset, schema: &Arc<Schema>) -> BTreeMap<String, String> {
    let Shot { staging, photograph, settings, shaping: _ } =
        Shot::new(preset, Settings::resolve(schema, &preset.settings));
    // Every field is named, so that a new one cannot be forgotten here.
    let Staging { scene, environment, environment_blur, models, scene_camera, camera: _, overrides } = staging;
    let Overrides { materials, objects, lights, ground, turn: _, is_transparent: _, has_lens: _ } = &*overrides;

    let named = [
        ("Scene", Some(scene.short_name())),
        ("Environment", environment.as_ref().map(Asset::short_name)),
        ("Photograph", photograph.as_ref().map(Asset::short_name)),
        ("Scene's camera", scene_camera),
        ("Environment's blur", environment_blur.map(|blur| format!("{blur}°"))),
        ("Turntable", preset.turntable.map(|frames| format!("{frames} frames"))),
        ("Sweep", ground.and_then(|ground| Some(format!("{:.0}°", ground.sweep?)))),
        ("Ground plane", ground.map(|ground| ground.height.map_or("on".to_owned(), |height| format!("at {height}")))),
    ];
    let mut facts = named.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
    // What was asked for counts, also where the feature set does not grant it.
    for (name, value) in preset.complete(&settings).settings {
        let label = schema.find(&name).map_or(name, |setting| setting.label.clone());
        add_facts(&mut facts, label, &value);
    }
    for table in [Value::try_from(materials), Value::try_from(objects), Value::try_from(lights)].iter().flatten() {
        table.as_table().into_iter().flatten().for_each(|(name, value)| add_facts(&mut facts, name.clone(), value));
    }
    for (index, model) in models.iter().enumerate() {
        let name = AddedModel::prefix(index) + &model.file.short_name();
        Value::try_from(model.placement).iter().for_each(|placement| add_facts(&mut facts, name.clone(), placement));
    }
    // An object's override lists what it leaves alone, too.
    let unchanged = [("hidden", "off"), ("hidden from", ""), ("shadow catcher", "off"), ("subdivision", "0")];
    facts.retain(|name, value| !name.rsplit_once(", ").is_some_and(|(_, field)| unchanged.contains(&(field, value))));
    facts
}

fn add_facts(facts: &mut BTreeMap<String, String>, name: String, value: &Value) {
    match value {
        Value::Table(fields) => fields
            .iter()
            .for_each(|(field, value)| add_facts(facts, format!("{name}, {}", field.replace('_', " ")), value)),
        _ => _ = facts.insert(name, brief(value)),
    }
}

fn brief(value: &Value) -> String {
    match value {
        Value::Boolean(is_on) => if *is_on { "on" } else { "off" }.to_owned(),
        Value::Float(number) => format!("{number:.3e}").parse().unwrap_or(*number).to_string(),
        Value::Array(items) => items.iter().map(brief).collect::<Vec<_>>().join(" "),
        other => value_text(other),
    }
}
