//! Reads the declarations of a kernel folder into a [`Schema`], and says where a bad one is.

use anyhow::{Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;

use super::attachments::Code;
use super::feature::{Feature, Lobe, TestDeclaration};
use super::pipeline::{BufferDeclaration, Pass, StageDeclaration, ViewDeclaration, place_of};
use super::{Cleared, Declared, Kind, Moment, Parameter, Per, Pipeline, Schema, Setting, line_of};
use crate::abi::{Buffer, MAX_DECLARED_BUFFERS, MAX_FEATURES, MAX_STAGES, Name, PathStage, View};
use crate::source::{Diagnostic, KernelTree};

const CORE_FILES: [&str; 2] = ["pipeline.toml", "material.toml"];
/// A name that is made of one of these and a few more letters must still fit in a [`Name`].
const LONGEST_STAGE_NAME: usize = 40;

type Tables<T> = IndexMap<Spanned<String>, T>;

/// `pipeline.toml`, `material.toml` and each `feature.toml` have this form.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Declarations {
    feature: Option<Spanned<Feature>>,
    settings: Tables<Setting>,
    parameters: Tables<Parameter>,
    lobes: Tables<Lobe>,
    buffers: Tables<BufferDeclaration>,
    passes: Tables<Pass>,
    views: Tables<ViewDeclaration>,
    stages: Tables<StageDeclaration>,
    tests: Tables<TestDeclaration>,
}

struct Reader<'a> {
    tree: &'a KernelTree,
    schema: Schema,
    pipeline: Pipeline,
    /// The file and the line of each setting.
    places: Vec<(String, usize)>,
}

impl Schema {
    pub fn read(tree: &KernelTree) -> Result<Self, Diagnostic> {
        if let Some(conflict) = tree.first_conflict() {
            return Err(conflict);
        }
        let mut reader = Reader { tree, schema: Self::default(), pipeline: Pipeline::default(), places: Vec::new() };
        reader.add_settings(KernelTree::OPTIONS, reader.parse(KernelTree::OPTIONS)?, None)?;
        CORE_FILES.into_iter().try_for_each(|file| reader.read_file(file, None))?;
        tree.feature_files().try_for_each(|(name, file)| reader.read_file(file, Some(name)))?;
        reader.finish()
    }
}

impl Reader<'_> {
    fn error(&self, file: &str, line: usize, message: impl ToString) -> Diagnostic {
        Diagnostic::new(self.tree, file, line, &message.to_string(), true)
    }

    fn line(&self, file: &str, span: Option<std::ops::Range<usize>>) -> usize {
        line_of(self.tree.file(file).unwrap_or_default(), span)
    }

    fn parse<T: DeserializeOwned>(&self, file: &str) -> Result<T, Diagnostic> {
        toml::from_str(self.tree.file(file).unwrap_or_default())
            .map_err(|error| self.error(file, self.line(file, error.span()), error.message()))
    }

    fn read_file(&mut self, file: &str, folder: Option<&str>) -> Result<(), Diagnostic> {
        let found: Declarations = self.parse(file)?;
        let line = self.line(file, found.feature.as_ref().map(Spanned::span));
        let feature = match (folder, found.feature) {
            (None, None) => Ok(None),
            (Some(name), Some(feature)) => self.add_feature(name, file, line, feature.into_inner()).map(Some),
            (None, Some(_)) => Err(anyhow!("[feature] belongs in features/NAME/feature.toml.")),
            (Some(_), None) => Err(anyhow!("It needs a [feature] table. Put one at the top.")),
        };
        let feature = feature.map_err(|error| self.error(file, line, error))?;
        self.add_settings(file, found.settings, feature)?;

        let tree = self.tree;
        declare(tree, file, feature, found.parameters, &mut self.pipeline.parameters)?;
        declare(tree, file, feature, found.buffers, &mut self.pipeline.buffers)?;
        declare(tree, file, feature, found.passes, &mut self.pipeline.passes)?;
        declare(tree, file, feature, found.views, &mut self.pipeline.views)?;
        declare(tree, file, feature, found.stages, &mut self.pipeline.stages)?;
        declare(tree, file, feature, found.lobes, &mut self.schema.lobes)?;
        // Each feature has names of its own for its tests.
        let mut tests = Vec::new();
        declare(tree, file, feature, found.tests, &mut tests)?;
        self.schema.tests.extend(tests);
        Ok(())
    }

    /// Returns its place.
    fn add_feature(&mut self, name: &str, file: &str, line: usize, is: Feature) -> Result<usize> {
        let name = Name::try_from(name.to_owned()).map_err(|cause| anyhow!("Rename its folder: {cause}"))?;
        let index = self.schema.features.len();
        ensure!(index < MAX_FEATURES, "There is room for {MAX_FEATURES} features. Remove one.");
        let feature = Declared { name, feature: Some(index), file: file.to_owned(), line, is };
        self.schema.add_switch(&feature)?;
        self.places.resize(self.schema.iter().count(), (file.to_owned(), line));
        self.pipeline.used_by.push(feature.is.used_by);
        self.schema.features.push(feature);
        Ok(index)
    }

    fn add_settings(
        &mut self,
        file: &str,
        settings: Tables<Setting>,
        feature: Option<usize>,
    ) -> Result<(), Diagnostic> {
        for (name, setting) in settings {
            let line = self.line(file, Some(name.span()));
            self.schema.add(name.into_inner(), setting, feature).map_err(|error| self.error(file, line, error))?;
            self.places.push((file.to_owned(), line));
        }
        Ok(())
    }

    /// Checks what one declaration says of another.
    fn finish(mut self) -> Result<Schema, Diagnostic> {
        self.schema.check_settings_of_the_host().map_err(|error| self.error(KernelTree::OPTIONS, 1, error))?;
        for (index, (file, line)) in self.places.iter().enumerate() {
            self.schema.settle_needs(index).map_err(|error| self.error(file, *line, error))?;
        }
        self.check_needs_of_the_host().map_err(|error| self.error(CORE_FILES[0], 1, error))?;
        let code = Code::new(self.tree);
        self.schema.extensible_structs = code.extensible_structs();
        self.check_declarations()?;
        let mut schema = Schema { pipeline: self.pipeline.into(), ..self.schema };
        code.check_functions(&schema)?;
        (schema.hooks, schema.warnings) = (code.hooks(&schema)?, code.unused(&schema));
        Ok(schema)
    }

    fn check_needs_of_the_host(&self) -> Result<()> {
        let pipeline = &self.pipeline;
        let views = View::OF_THE_HOST.map(|view| pipeline.view_number(view).map(drop));
        let stages = PathStage::OF_THE_HOST.map(|stage| pipeline.stage_number(stage).map(drop));
        let lacked = views.into_iter().chain(stages).chain([pipeline.buffer("sample_radiance").map(drop)]);
        lacked.collect::<Result<()>>().map_err(|error| anyhow!("{error} The program needs it. Put it back."))?;
        ensure!(pipeline.stages[0].stage() == PathStage::CAMERA, "The camera must be the first stage.");
        Ok(())
    }

    fn check<T>(
        &self,
        list: &[Declared<T>],
        check: impl Fn(usize, &Declared<T>) -> Result<()>,
    ) -> Result<(), Diagnostic> {
        list.iter()
            .enumerate()
            .try_for_each(|(index, one)| check(index, one).map_err(|error| self.error(&one.file, one.line, error)))
    }

    /// Whether the core has a struct of that name.
    fn defines(&self, kind: &str) -> bool {
        self.tree
            .code()
            .any(|(file, code)| KernelTree::feature_of(file).is_none() && code.contains(&format!("}} {kind};")))
    }

    fn check_declarations(&self) -> Result<(), Diagnostic> {
        let Self { pipeline, schema, .. } = self;
        self.check(&pipeline.parameters, |_, parameter| parameter.is.validate())?;
        self.check(&pipeline.buffers, |index, Declared { name, is, .. }| {
            ensure!(
                index < MAX_DECLARED_BUFFERS,
                "There is room for {MAX_DECLARED_BUFFERS} buffers. Join two in one struct."
            );
            let mut taken =
                Buffer::OF_THE_HOST.iter().map(|(.., name)| *name).chain(Pass::RANGES).chain(["params", "unused"]);
            ensure!(taken.all(|taken| *taken != **name), "The name {name:?} is the program's own. Choose another.");
            ensure!(
                is.per == Per::Sample || is.cleared != Cleared::Never,
                "Only a buffer with an element for each sample can go without being cleared."
            );
            ensure!(
                is.is_checkpointed() || !is.feeds_back(),
                "Paths may read it, so a render could not resume without it. Remove `checkpoint`, or add read_by_paths = false."
            );
            ensure!(schema.find(&is.count).is_none_or(|setting| setting.kind == Kind::Int), "Its count must be a whole number.");
            ensure!(
                is.per != Per::Pixel || is.cleared >= Cleared::Film,
                "Another film has other pixels. Clear it for each film, or give it a count for each render."
            );
            Ok(())
        })?;
        self.check(&pipeline.passes, |_, Declared { is, feature, .. }| {
            let is_in_a_launch = matches!(is.when, Moment::BeforePaths | Moment::AfterPaths | Moment::Accumulate);
            let is_over_a_launch = match place_of(&pipeline.buffers, "buffer", &is.over) {
                _ if Pass::RANGES.contains(&&*is.over) => is.over.starts_with("launch_"),
                Ok(index) => {
                    let buffer = &pipeline.buffers[index];
                    ensure!(
                        [None, *feature].contains(&buffer.feature),
                        "The buffer {:?} is another feature's.",
                        buffer.name
                    );
                    buffer.is.per == Per::Sample
                }
                Err(error) => bail!("{error} A pass runs over a buffer, or over {}.", Pass::RANGES.join(", ")),
            };
            ensure!(
                is_in_a_launch || !is_over_a_launch,
                "No launch is under way then. Run it before_paths or after_paths."
            );
            Ok(())
        })?;
        self.check(&pipeline.views, |_, view| {
            let letters = &view.is.channels;
            let are_distinct = letters
                .char_indices()
                .all(|(at, letter)| letter.is_ascii_alphabetic() && letters.find(letter) == Some(at));
            ensure!(
                are_distinct && [0, 1, 3].contains(&letters.len()),
                "Its channels must be one letter or three, such as \"X\" or \"RGB\"."
            );
            Ok(())
        })?;
        self.check(&pipeline.stages, |index, stage| {
            ensure!(index < MAX_STAGES, "There is room for {MAX_STAGES} stages. Join two.");
            ensure!(stage.name.len() <= LONGEST_STAGE_NAME, "Shorten its name to {LONGEST_STAGE_NAME} letters.");
            Ok(())
        })?;
        self.check(&schema.features, |_, feature| {
            if let Some(unknown) = feature.is.fields.keys().find(|name| !schema.extensible_structs.contains(name)) {
                bail!("No struct has FEATURE_FIELDS({unknown}). There are those of {:?}.", schema.extensible_structs);
            }
            let has_types = self.tree.file(&format!("{}/types.h", feature.folder())).is_some();
            let is_plain = |kind: &&String| kind.starts_with(char::is_lowercase);
            if let Some(kind) =
                feature.is.fields.values().find(|kind| !has_types && !is_plain(kind) && !self.defines(kind))
            {
                bail!("Nothing defines {kind} before the core's structs. Define it in {}/types.h.", feature.folder());
            }
            let Some(name) = feature.is.used_by else { return Ok(()) };
            let parameter = &pipeline.parameters[place_of(&pipeline.parameters, "parameter", &name)?];
            ensure!(parameter.is.default == Default::default(), "used_by needs a parameter whose default is 0.");
            Ok(())
        })?;
        self.check(&schema.tests, |_, Declared { is, .. }| {
            let kinds = [is.lobe.is_some(), is.lights, is.expect.is_some()];
            ensure!(
                kinds.iter().filter(|&&kind| kind).count() == 1,
                "A test has one of `lobe`, `lights` and `expect`."
            );
            is.lobe.iter().try_for_each(|lobe| place_of(&schema.lobes, "lobe", lobe).map(drop))?;
            is.settings.iter().try_for_each(|(name, value)| schema.get(name)?.accept(value).map(drop))?;
            is.material.validate("its material")?;
            let mut parameters = is.material.parameters.iter().flatten();
            parameters.try_for_each(|(name, _)| place_of(&pipeline.parameters, "parameter", name).map(drop))
        })
    }
}

fn declare<T>(
    tree: &KernelTree,
    file: &str,
    feature: Option<usize>,
    found: Tables<T>,
    list: &mut Vec<Declared<T>>,
) -> Result<(), Diagnostic> {
    for (name, is) in found {
        let line = line_of(tree.file(file).unwrap_or_default(), Some(name.span()));
        let error = |message: String| Diagnostic::new(tree, file, line, &message, true);
        let name = Name::try_from(name.into_inner()).map_err(error)?;
        if let Some(twin) = list.iter().find(|known| known.name == name) {
            return Err(error(format!("{}:{} declares {name:?} too. Rename one.", twin.file, twin.line)));
        }
        list.push(Declared { name, feature, file: file.to_owned(), line, is });
    }
    Ok(())
}
