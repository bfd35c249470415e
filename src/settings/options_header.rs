//! Writes `kernels/generated/options.h`, which gives `OPTION(name)` its meaning.

use toml::Table;

use super::{Applies, Kind, Schema};
use crate::abi::{MEDIA_CAPACITIES, SceneFeatures};

/// `constants` are the settings that apply to the build and to tuning. A general build has no `features`,
/// and reads those and all but the tuning at run time.
pub(super) fn options_header(schema: &Schema, constants: &Table, features: Option<SceneFeatures>) -> String {
    let mut header = String::from("/* Generated from options.toml. Edits here have no effect. */\n#pragma once\n\n");
    let at_run_time = "(kg->params.scene_features[0] | kg->params.scene_features[1] * 0x100000000u)";
    let bits = features.map_or(at_run_time.to_owned(), |known| format!("{}u", known.bits()));
    let media = features.map_or(MEDIA_CAPACITIES[1], SceneFeatures::media_capacity);
    header += &format!("#define KS_SCENE_FEATURES {bits}\n#define KS_MOST_MEDIA {media}\n");

    for (index, setting) in schema.of_the_kernels().enumerate() {
        let is_tuning = setting.applies == Applies::Tuning;
        let constant = constants.get(&setting.name).filter(|_| is_tuning || features.is_some());
        let constant = constant.map(|value| setting.word(value));
        let word = constant.map_or(format!("kg->params.options[{index}]"), |word| format!("{word}u"));
        let value = match (setting.kind, constant) {
            (Kind::Float, _) => format!("as_float({word})"),
            // Bare, for the preprocessor and for attributes.
            (_, Some(number)) if is_tuning => number.cast_signed().to_string(),
            (Kind::Bool, _) => format!("({word} != 0)"),
            (Kind::Int | Kind::Choice, _) => format!("((int){word})"),
        };
        header += &format!("#define KS_OPTION_{} {value}\n", setting.name);
        for (number, choice) in setting.choices.iter().enumerate() {
            header += &format!("#define {} {number}\n", format!("{}_{choice}", setting.name).to_uppercase());
        }
    }
    header
}
