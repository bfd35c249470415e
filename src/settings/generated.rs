//! Writes the headers in `kernels/generated`, through which the code reaches what is declared.

use std::path::Path;
use std::sync::Arc;

use toml::Table;

use super::options_header::options_header;
use super::pipeline::in_order;
use super::{Declared, Feature, FeatureSet, ParameterKind, Schema, Settings, Tier};
use crate::abi::{self, MAX_DECLARED_BUFFERS, SceneFeatures};
use crate::files;
use crate::source::KernelTree;

const PREAMBLE: &str = "/* Generated from the .toml files. Edits here have no effect. */\n#pragma once\n\n";
/// A buffer of one of these has that type in `kg`. The kernels define any other type after `kg`.
const BUILT_IN_TYPES: [&str; 8] = ["uchar", "int", "uint", "uint2", "uint4", "float", "float2", "float4"];

/// What a build takes as constant, beyond the settings. A general build has none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Specialisation {
    pub scene: SceneFeatures,
    pub features: FeatureSet,
}

/// By their names in the kernel folder. `constants` are the settings that apply to the build and to tuning.
pub fn generated_headers(
    tree: &KernelTree,
    schema: &Schema,
    constants: &Table,
    specialisation: Option<Specialisation>,
) -> [(&'static str, String); 5] {
    let writer = Writer { tree, schema, features: specialisation.map(|known| known.features) };
    [
        ("generated/abi.h", abi::header()),
        ("generated/options.h", options_header(schema, constants, specialisation.map(|known| known.scene))),
        ("generated/features.h", writer.features()),
        ("generated/feature_types.h", PREAMBLE.to_owned() + &writer.includes("types.h")),
        ("generated/pipeline.h", writer.pipeline()),
    ]
}

/// Those that lie in a kernel folder: of a general build for the CPU, as the linked kernels are.
pub fn stored_headers(tree: &KernelTree, schema: &Arc<Schema>) -> [(&'static str, String); 5] {
    let settings = Settings::on_device(schema, &Table::new(), schema.device_defaults(&["cpu".to_owned()], None));
    generated_headers(tree, schema, &settings.constants(), None)
}

/// Keeps the headers of an exported folder current, for editors. No build reads them, so a failure does not matter.
pub fn refresh_headers(folder: &Path, tree: &KernelTree, schema: &Arc<Schema>) {
    // A checkout's own belong to its linked kernels, and change with its tests.
    if !folder.join("generated").is_dir() || KernelTree::is_a_checkout(folder) {
        return;
    }
    for (name, text) in stored_headers(tree, schema) {
        if std::fs::read(folder.join(name)).ok().as_deref() != Some(text.as_bytes()) {
            files::write_own_file(&folder.join(name), text.as_bytes()).ok();
        }
    }
}

struct Writer<'a> {
    tree: &'a KernelTree,
    schema: &'a Schema,
    features: Option<FeatureSet>,
}

impl Writer<'_> {
    fn is_built<T>(&self, one: &Declared<T>) -> bool {
        one.is_in(self.features.unwrap_or(FeatureSet::MAX))
    }

    /// One general header serves both feature sets.
    fn depends_on_the_feature_set<T>(&self, one: &Declared<T>) -> bool {
        self.features.is_none()
            && one.feature.is_some_and(|index| self.schema.features[index].is.tier == Tier::Experimental)
    }

    /// An item of a macro that lists things, if the build has it.
    fn item<T>(&self, one: &Declared<T>, text: String) -> String {
        match (self.is_built(one), self.depends_on_the_feature_set(one)) {
            (false, _) => String::new(),
            (true, false) => format!(" \\\n  {text}"),
            (true, true) => format!(" \\\n  KS_IF_EXPERIMENTAL({text})"),
        }
    }

    /// A line of code, if the build has it. A mistake in it is blamed on the declaration.
    fn statement<T>(&self, one: &Declared<T>, text: String) -> String {
        let located = format!("#line {} {:?}\n{text}\n", one.line, one.file);
        match (self.is_built(one), self.depends_on_the_feature_set(one)) {
            (false, _) => String::new(),
            (true, false) => located,
            (true, true) => format!("#if KS_EXPERIMENTAL\n{located}#endif\n"),
        }
    }

    fn condition<T>(&self, one: &Declared<T>, needed: &str) -> String {
        match one.feature {
            Some(index) => format!("(FEATURE_ON({}) && ({needed}))", self.schema.features[index].name),
            None => format!("({needed})"),
        }
    }

    fn features(&self) -> String {
        let mut text = PREAMBLE.to_owned();
        for (index, feature) in self.schema.features.iter().enumerate() {
            let Declared { name, is: Feature { needed, .. }, .. } = feature;
            let built = if self.depends_on_the_feature_set(feature) {
                "KS_EXPERIMENTAL"
            } else {
                ["0", "1"][usize::from(self.is_built(feature))]
            };
            let at_run_time = format!(" && (kg->params.features_on[{}] >> {} & 1)", index / 32, index % 32);
            let at_run_time = if self.features.is_none() { &*at_run_time } else { "" };
            text += &format!(
                "#define KS_BUILT_{name} {built}\n#define KS_ON_{name} ({built}{at_run_time} && ({needed}))\n"
            );
        }
        for hook in &self.schema.hooks {
            let item = |feature: &Declared<Feature>| {
                self.item(feature, format!("X({0}, {0}_on_{1}, type, arguments)", feature.name, hook.name))
            };
            let items: String = hook.features.iter().map(|&index| item(&self.schema.features[index])).collect();
            text += &format!("#define KS_HOOKS_{}(X, type, arguments){items}\n", hook.name);
        }
        for owner in &self.schema.extensible_structs {
            let field = |feature: &Declared<Feature>| {
                Some(self.item(feature, format!("X({}, {})", feature.is.fields.get(owner)?, feature.name)))
            };
            text += &format!(
                "#define KS_FIELDS_{owner}(X){}\n",
                String::from_iter(self.schema.features.iter().filter_map(field))
            );
        }
        text + &self.buffers() + &self.parameters() + &self.stages() + &self.lobes()
    }

    fn buffers(&self) -> String {
        let (mut casts, mut list, buffers) = (String::new(), String::new(), &self.schema.pipeline.buffers);
        for Declared { name, is, .. } in buffers {
            let stored = if BUILT_IN_TYPES.contains(&&*is.element) { &is.element } else { "uint" };
            casts += &format!("#define KS_BUFFER_{name} ((KS_GLOBAL {} *)kg->{name})\n", is.element);
            list += &format!(" \\\n  X({stored}, {name})");
        }
        // C has no arrays of length 0. The spare slot that this adds is never read.
        let unused = (MAX_DECLARED_BUFFERS - buffers.len()).max(1);
        format!("{casts}#define KS_DECLARED_BUFFERS(X){list}\n#define KS_UNUSED_BUFFERS {unused}\n")
    }

    fn parameters(&self) -> String {
        let parameters = &self.schema.pipeline.parameters;
        let mut text = format!("#define PARAMETER_COUNT {}u\n", parameters.len());
        for (index, Declared { name, is, .. }) in parameters.iter().enumerate() {
            let read = match is.kind {
                ParameterKind::Float => format!("parameter_float(kg, surface, {index}u, {}u)", is.channel as u32),
                ParameterKind::Color => format!("parameter_color(kg, surface, {index}u)"),
                ParameterKind::Texture => format!("parameter_texel(kg, surface, {index}u, false)"),
            };
            text +=
                &format!("#define KS_PARAMETER_INDEX_{name} {index}u\n#define KS_PARAMETER_{name}(surface) {read}\n");
        }
        text
    }

    fn stages(&self) -> String {
        let pipeline = &self.schema.pipeline;
        let mut text = numbers("STAGE", &pipeline.stages) + "#define STAGES(X)";
        for (_, stage) in pipeline.stages_in_running_order() {
            let (name, kind) = (stage.name, if stage.is.traces_a_ray { "RAY" } else { "SHADE" });
            let (needed, lanes) = (self.condition(stage, &stage.is.needed), &stage.is.landing_lanes);
            text += &self.item(stage, format!("X({name}, STAGE_{}, {kind}, {needed}, ({lanes}))", name.to_uppercase()));
        }
        text + "\n"
    }

    fn lobes(&self) -> String {
        let lobes = &self.schema.lobes;
        let mut layers = in_order(lobes, |lobe| &*lobe.name == "diffuse");
        layers.sort_by_key(|(_, lobe)| !lobe.is.on_top);
        let mut text = numbers("LOBE", lobes) + "#define LOBES(X)";
        for (_, lobe) in layers {
            let (name, kind) = (lobe.name, format!("{:?}", lobe.is.kind).to_uppercase());
            let needed = self.condition(lobe, &lobe.is.needed);
            text += &self.item(lobe, format!("X({name}, LOBE_{}, KIND_{kind}, {needed})", name.to_uppercase()));
        }
        text + "\n"
    }

    fn includes(&self, file: &str) -> String {
        let include = |feature: &Declared<Feature>| {
            let path = format!("{}/{file}", feature.folder());
            self.tree.file(&path).map(|_| self.statement(feature, format!("#include {path:?}")))
        };
        self.schema.features.iter().filter_map(include).collect()
    }

    fn pipeline(&self) -> String {
        let pipeline = &self.schema.pipeline;
        let mut text = PREAMBLE.to_owned() + &self.includes("feature.h");
        text += "\nKS_INLINE void describe_declarations(const KernelGlobals *kg, KS_GLOBAL Layout *layout)\n{\n";
        for (index, feature) in self.schema.features.iter().enumerate() {
            let (word, bit, name) = (index / 32, index % 32, feature.name);
            text += &self
                .statement(feature, format!("  layout->features_on[{word}] |= (uint)FEATURE_ON({name}) << {bit};"));
        }
        for (index, buffer) in pipeline.buffers.iter().enumerate() {
            let (element, count) = (&buffer.is.element, &buffer.is.count);
            let count = self.schema.find(count).map_or(count.clone(), |_| format!("OPTION({count})"));
            let count = format!("{} ? (uint)({count}) : 0u", self.condition(buffer, "1"));
            text += &self.statement(
                buffer,
                format!(
                    "  layout->element_bytes[{index}] = (uint)sizeof({element}), layout->counts[{index}] = {count};"
                ),
            );
        }
        text += "}\n\nKS_INLINE float3 view_of_pixel(const KernelGlobals *kg, const uint view, const uint index)\n{\n";
        for (number, view) in pipeline.views.iter().enumerate() {
            let condition = self.condition(view, &format!("view == {number}u"));
            text += &self.statement(view, format!("  if {condition} return {}(kg, index);", view.is.function));
        }
        text + "  return splat(0.0f);\n}\n"
    }
}

fn numbers<T>(prefix: &str, list: &[Declared<T>]) -> String {
    let names: String = list.iter().map(|one| format!("{prefix}_{}, ", one.name.to_uppercase())).collect();
    format!("enum {{ {names}{prefix}_COUNT }};\n")
}
