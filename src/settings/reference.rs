//! Writes `docs/settings.md`.

use super::{Applies, Declared, ParameterKind, Schema, Setting, Tier, Value, value_text};

const INTRODUCTION: &str = "\
# Settings

Give a setting as `--set name=value`, under `[settings]` in a preset, or in the window's left panel.
A [knob](lab.md#tuning) also takes `auto`, for the device's own value.
This page is generated from the kernels' `.toml` files.
";

const PARAMETERS: &str = "
## Material parameters

Give one under `[materials.NAME.parameters]` in a preset, or in the window's material panel.

| name | takes | default | meaning |
|---|---|---|---|
";

pub fn reference_page(schema: &Schema) -> String {
    let mut page = INTRODUCTION.to_owned();
    for group in schema.groups() {
        page += &format!("\n## {group}\n\n| name | takes | default | a change | meaning |\n|---|---|---|---|---|\n");
        page.extend(schema.iter().filter(|setting| setting.group == group).map(row));
    }
    page += PARAMETERS;
    for Declared { name, is, .. } in &schema.pipeline.parameters {
        let (takes, default) = match is.kind {
            ParameterKind::Texture => ("only a scene's texture".to_owned(), "white".to_owned()),
            _ => {
                (is.accepted_values(), Value::try_from(is.default).map(|value| value_text(&value)).unwrap_or_default())
            }
        };
        page += &format!("| `{name}` | {takes} | {default} | {} |\n", is.help);
    }
    page
}

fn row(setting: &Setting) -> String {
    let change = match setting.applies {
        Applies::Build | Applies::Tuning => "compiles",
        Applies::Render => "restarts",
        Applies::Schedule => "continues",
        Applies::Host => "",
    };
    let mut meaning = setting.help.clone();
    if setting.tier == Tier::Experimental {
        meaning += " Experimental.";
    }
    meaning.extend(setting.experimental_choices.iter().map(|choice| format!(" `{choice}` is experimental.")));
    meaning.extend(setting.needs.iter().map(|(other, value)| format!(" Needs `{other}={}`.", value_text(value))));
    let on_devices = setting.per_device.iter().map(|(kind, value)| format!("; {kind}: {}", value_text(value)));
    format!(
        "| `{}` | {} | {} | {change} | {meaning} |\n",
        setting.name,
        setting.accepted_values(),
        value_text(&setting.default) + &on_devices.collect::<String>()
    )
}
