//! Writes `kernels/generated/options.h`, which gives `OPTION(name)` its meaning.

use toml::Table;

use super::{Applies, Kind, Schema};
use crate::abi::SceneFeatures;

/// What a specialised build takes as constant.
#[derive(Clone, Copy)]
pub struct Specialisation<'a> {
    pub constants: &'a Table,
    pub features: SceneFeatures,
}

/// With no specialisation, every setting and scene feature is read at run time.
pub fn options_header(schema: &Schema, specialisation: Option<Specialisation>) -> String {
    let mut header = String::from("/* Generated from options.toml. Edits here have no effect. */\n#pragma once\n\n");
    let features =
        specialisation.map_or("(kg->params.scene_features)".to_owned(), |known| format!("{}u", known.features.bits()));
    header += &format!("#define KS_SCENE_FEATURES {features}\n");

    for (index, setting) in schema.iter().enumerate().filter(|(_, setting)| setting.applies != Applies::Host) {
        let constant = specialisation.and_then(|known| known.constants.get(&setting.name));
        let word = constant.map_or(format!("kg->params.options[{index}]"), |value| format!("{}u", setting.word(value)));
        let value = match setting.kind {
            Kind::Bool => format!("({word} != 0)"),
            Kind::Int | Kind::Choice => format!("((int){word})"),
            Kind::Float => format!("as_float({word})"),
        };
        header += &format!("#define KS_OPTION_{} {value}\n", setting.name);
        for (number, choice) in setting.choices.iter().enumerate() {
            header += &format!("#define {} {number}\n", format!("{}_{choice}", setting.name).to_uppercase());
        }
    }
    header
}
