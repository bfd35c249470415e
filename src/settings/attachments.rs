//! Finds in the kernels' code what their declarations attach to: hooks, functions and entry points.
//! A compiler would blame a mistake here on a macro, so it is caught first, at its own line.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{Declared, Hook, Schema, line_of, suggestion};
use crate::abi::{Kernel, Name};
use crate::source::{Diagnostic, KernelTree};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static HOOK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t]*HOOK\(\s*(?<result>\w+)\s*,\s*(?<name>\w+)\s*,\s*\((?<parameters>[^)]*)\)"));
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^[ \t]*(?<kind>\w+(?: inline)?)\s+(?<result>\w+)\s+(?<name>\w+)\s*\((?<parameters>[^)]*)\)\s*\{")
});
static FIELDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t]*FEATURE_FIELDS\(\s*(?<name>\w+)"));
/// A line that is continued belongs to a macro.
static ENTRY_POINT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^[ \t]*KS_(?:PASS|KERNEL|BOUNDED_KERNEL)\(\s*(?<name>\w+)\s*[,)](?:.*[^\\\n])?$"));

const STAGE_PARAMETERS: &str = "const KernelGlobals *kg, Path *path, Shadow *shadow";

/// Something that a pattern has found. What the pattern does not have is empty.
struct Found<'a> {
    file: &'a str,
    at: usize,
    name: &'a str,
    kind: &'a str,
    result: &'a str,
    parameters: &'a str,
}

pub(super) struct Code<'a> {
    tree: &'a KernelTree,
    functions: Vec<Found<'a>>,
    entry_points: Vec<Found<'a>>,
}

fn find<'a>(tree: &'a KernelTree, pattern: &Regex) -> Vec<Found<'a>> {
    let found = |file: &'a str, groups: Captures<'a>| {
        let [name, kind, result, parameters] =
            ["name", "kind", "result", "parameters"].map(|group| groups.name(group).map_or("", |text| text.as_str()));
        Found { file, at: groups.name("name").map_or(0, |name| name.start()), name, kind, result, parameters }
    };
    tree.code().flat_map(|(file, code)| pattern.captures_iter(code).map(move |groups| found(file, groups))).collect()
}

/// What C++ tells two functions of one name apart by: the types, and `const` only before a pointer.
fn types_of(parameters: &str) -> Vec<String> {
    let type_of = |parameter: &str| {
        let unnamed = parameter.trim_end().trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
        unnamed.split_whitespace().filter(|word| *word != "const" || unnamed.contains('*')).collect()
    };
    parameters.split(',').map(type_of).collect()
}

impl<'a> Code<'a> {
    pub fn new(tree: &'a KernelTree) -> Self {
        Self { tree, functions: find(tree, &FUNCTION), entry_points: find(tree, &ENTRY_POINT) }
    }

    fn diagnostic(&self, found: &Found, message: &str, is_error: bool) -> Diagnostic {
        let line = line_of(self.tree.file(found.file).unwrap_or_default(), Some(found.at..found.at));
        Diagnostic::new(self.tree, found.file, line, message, is_error)
    }

    pub fn extensible_structs(&self) -> Vec<Name> {
        find(self.tree, &FIELDS).into_iter().filter_map(|found| found.name.to_owned().try_into().ok()).collect()
    }

    fn check_signature(&self, function: &Found, result: &str, parameters: &str) -> Result<(), Diagnostic> {
        if (function.kind, function.result, types_of(function.parameters))
            == ("KS_INLINE", result, types_of(parameters))
        {
            return Ok(());
        }
        let parameters = parameters.split_whitespace().collect::<Vec<_>>().join(" ");
        Err(self.diagnostic(
            function,
            &format!("Declare it as KS_INLINE {result} {}({parameters}).", function.name),
            true,
        ))
    }

    /// Each of `wanted` is a function's result, its name and its parameters.
    fn require<T>(&self, declared: &Declared<T>, wanted: &[(&str, String, &str)]) -> Result<(), Diagnostic> {
        wanted.iter().try_for_each(|(result, name, parameters)| {
            match self.functions.iter().find(|one| one.name == name) {
                Some(function) => self.check_signature(function, result, parameters),
                None => {
                    let message = format!("It needs the function KS_INLINE {result} {name}({parameters}).");
                    Err(Diagnostic::new(self.tree, &declared.file, declared.line, &message, true))
                }
            }
        })
    }

    /// That each pass has its entry point, and each of a feature's lobes and stages its functions.
    pub fn check_functions(&self, schema: &Schema) -> Result<(), Diagnostic> {
        let entry_points = || self.entry_points.iter().map(|found| found.name);
        if let Some(pass) = schema.pipeline.passes.iter().find(|pass| entry_points().all(|name| *name != *pass.name)) {
            let (name, hint) = (pass.name, suggestion(&pass.name, entry_points()));
            let message = format!("No file has KS_PASS({name}), which this pass launches.{hint}");
            return Err(Diagnostic::new(self.tree, &pass.file, pass.line, &message, true));
        }
        for lobe in schema.lobes.iter().filter(|lobe| lobe.feature.is_some()) {
            let named = |ending: &str| format!("{}_lobe_{ending}", lobe.name);
            let functions = [
                (
                    "LobeWeight",
                    named("setup"),
                    "const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at, float *rest",
                ),
                ("LobeValue", named("evaluate"), "const KernelGlobals *kg, const Bsdf *bsdf, const float3 l"),
                (
                    "LobeSample",
                    named("sample"),
                    "const KernelGlobals *kg, const Bsdf *bsdf, const float2 u, const float u_choice",
                ),
            ];
            self.require(lobe, &functions)?;
        }
        for stage in schema.pipeline.stages.iter().filter(|stage| stage.feature.is_some()) {
            let (name, landing) = (format!("stage_{}", stage.name), format!("{STAGE_PARAMETERS}, const Hit hit"));
            let query =
                ("Query", format!("{name}_query"), "const KernelGlobals *kg, const Path *path, const Shadow *shadow");
            match stage.is.traces_a_ray {
                true => self.require(stage, &[query, ("void", format!("{name}_land"), &landing)])?,
                false => self.require(stage, &[("void", name, STAGE_PARAMETERS)])?,
            }
        }
        Ok(())
    }

    /// A feature attaches to a hook with a function that is named FEATURE_on_HOOK.
    pub fn hooks(&self, schema: &Schema) -> Result<Vec<Hook>, Diagnostic> {
        let declared = find(self.tree, &HOOK);
        let names = || declared.iter().map(|hook| hook.name);
        let mut hooks: Vec<Hook> = names().map(|name| Hook { name: name.to_owned(), features: Vec::new() }).collect();
        for function in &self.functions {
            let folder = KernelTree::feature_of(function.file);
            let Some(index) = schema.features.iter().position(|feature| Some(&*feature.name) == folder) else {
                continue;
            };
            let (owner, own_name) = (function.name.split_once("_on_"), &*schema.features[index].name);
            let Some(wanted) = function.name.strip_prefix(&format!("{own_name}_on_")) else {
                // A folder that was copied under another name would otherwise quietly do nothing.
                if let Some((_, hook)) =
                    owner.filter(|(_, hook)| function.kind == "KS_INLINE" && names().any(|name| name == *hook))
                {
                    return Err(self.diagnostic(
                        function,
                        &format!("To attach it to that hook, name it {own_name}_on_{hook}."),
                        true,
                    ));
                }
                continue;
            };
            let Some(hook) = names().position(|name| name == wanted) else {
                let (hint, all) = (suggestion(wanted, names()), Vec::from_iter(names()).join(", "));
                return Err(self.diagnostic(
                    function,
                    &format!("There is no hook {wanted:?}.{hint} The hooks are {all}."),
                    true,
                ));
            };
            self.check_signature(function, declared[hook].result, declared[hook].parameters)?;
            hooks[hook].features.push(index);
            hooks[hook].features.dedup();
        }
        Ok(hooks)
    }

    /// Warnings of the entry points that nothing launches, and of the folders among the features that are none.
    pub fn unused(&self, schema: &Schema) -> Vec<Diagnostic> {
        let launched = [schema.pipeline.kernels(u64::MAX, &[false, true]), Kernel::TOOLS.into()].concat();
        let idle = self.entry_points.iter().filter(|found| launched.iter().all(|kernel| *kernel.name != *found.name));
        let idle = idle.map(|found| {
            self.diagnostic(found, &format!("Nothing launches {0}. Declare it as [passes.{0}].", found.name), false)
        });
        let has = |folder: &str, file: &str| self.tree.file(&format!("features/{folder}/{file}")).is_some();
        let homeless = self.tree.file_names().filter(|file| !file.ends_with("/feature.toml")).filter_map(|file| {
            let folder = KernelTree::feature_of(file)?;
            let is_code = !file.ends_with(".toml") && !file.ends_with("/types.h");
            let lacked = [("feature.toml", true), ("feature.h", is_code)]
                .into_iter()
                .find(|(name, is_needed)| *is_needed && !has(folder, name))?;
            Some(Diagnostic::new(
                self.tree,
                file,
                1,
                &format!("Nothing uses this file. Give its folder a {}.", lacked.0),
                false,
            ))
        });
        idle.chain(homeless).collect()
    }
}
