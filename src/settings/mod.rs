//! What the kernels declare in their `.toml` files, values for their settings, and the files that hold those.

mod additions;
mod asset;
mod attachments;
mod camera;
mod feature;
mod generated;
mod options_header;
mod overrides;
mod parameter;
mod pipeline;
mod preferences;
mod preset;
mod preset_files;
mod reading;
mod reference;
mod schema;
mod shaping;
mod values;
mod work;

pub use additions::{AddedModel, Ground, Light, LightKind, Placement};
pub use asset::Asset;
pub use camera::{Camera, Viewpoint};
pub use feature::{Expected, Feature, Hook, Lobe, LobeKind, TestDeclaration, TestScene};
pub use generated::{Specialisation, generated_headers, refresh_headers, stored_headers};
pub use overrides::{Look, MaterialOverride, ObjectOverride, Overrides, RayKind};
pub use parameter::{Amount, Parameter, ParameterKind, ParameterSource};
pub use pipeline::{
    BufferDeclaration, Cleared, Declared, FeatureSet, Moment, Pass, Per, Pipeline, Shown, ViewDeclaration,
};
pub use preferences::Preferences;
pub use preset::Preset;
pub use reference::reference_page;
pub use schema::{AUTO, Affects, Applies, Kind, Schema, Setting, Tier, value_text};
pub use shaping::{Shaping, SkyShaping};
pub use toml::{Table, Value};
pub use values::Settings;
pub use work::{KeptWork, Work};

/// The upper end of the setting `samples`.
pub const MOST_SAMPLES: u32 = 1 << 20;

/// The edges of the part of the picture that is rendered.
pub const REGION: [&str; 4] = ["region_left", "region_top", "region_right", "region_bottom"];

/// " Did you mean ...?", if one of `known` is close to `name`.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = name.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let is_part = name.len() > 3 && candidate.contains(&name);
        strsim::normalized_damerau_levenshtein(&name, &candidate) + if is_part { 0.4 } else { 0.0 }
    };
    let best = known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.filter(|best| likeness(best) >= 0.55).map(|best| format!(" Did you mean {best:?}?")).unwrap_or_default()
}

/// The line of `text` that a TOML error is on, from 1.
fn line_of(text: &str, span: Option<std::ops::Range<usize>>) -> usize {
    1 + text.bytes().take(span.map_or(0, |span| span.start)).filter(|&byte| byte == b'\n').count()
}
