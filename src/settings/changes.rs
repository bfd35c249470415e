//! How one preset differs from another, in words.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use toml::Value;

use super::{Asset, Preset, Schema, Settings, value_text};

impl Preset {
    /// A line for each change since `earlier` that could show in the picture.
    pub fn changes_since(&self, earlier: &Self, schema: &Arc<Schema>) -> Vec<String> {
        let [before, after] = [earlier, self].map(|preset| preset.facts(schema));
        let names: IndexSet<&String> = after.keys().chain(before.keys()).collect();
        let describe = |name: &String| match (before.get(name), after.get(name)) {
            (Some(old), Some(new)) => (old != new).then(|| format!("{name}: {old} → {new}")),
            (None, new) => Some(format!("{name}: {}", new?)),
            (Some(old), None) => Some(format!("{name}: no longer {old}")),
        };
        let moved = (self.camera != earlier.camera).then(|| "The camera".to_owned());
        moved.into_iter().chain(names.into_iter().filter_map(describe)).collect()
    }

    fn facts(&self, schema: &Arc<Schema>) -> BTreeMap<String, String> {
        let mut facts = BTreeMap::from([("Scene".to_owned(), self.scene.short_name())]);
        let named = [("Environment", &self.environment), ("Photograph", &self.backdrop)];
        facts.extend(
            named
                .into_iter()
                .filter_map(|(name, asset)| Some((name.to_owned(), asset.as_ref().map(Asset::short_name)?))),
        );
        facts.extend(self.scene_camera.clone().map(|name| ("Scene's camera".to_owned(), name)));
        facts.extend(self.ground.map(|ground| {
            ("Ground plane".to_owned(), ground.height.map_or("on".to_owned(), |height| format!("at {height}")))
        }));

        for (name, value) in self.complete(&Settings::resolve(schema, &self.settings)).settings {
            let label = schema.get(&name).map_or(name, |setting| setting.label.clone());
            add_facts(&mut facts, label, &value);
        }
        for table in [Value::try_from(&self.materials), Value::try_from(&self.objects), Value::try_from(&self.lights)]
            .iter()
            .flatten()
        {
            table.as_table().into_iter().flatten().for_each(|(name, value)| add_facts(&mut facts, name.clone(), value));
        }
        // An object's override lists what it leaves alone, too.
        let unchanged = [("hidden", "off"), ("hidden from", ""), ("shadow catcher", "off"), ("subdivision", "0")];
        facts.retain(|name, value| {
            !name.rsplit_once(", ").is_some_and(|(_, field)| unchanged.contains(&(field, value)))
        });
        facts
    }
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
