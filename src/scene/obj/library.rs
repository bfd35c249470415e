//! Reads MTL libraries, and finds the material that an OBJ file names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use glam::{Vec2, Vec3};
use regex::Regex;

use super::statements;
use crate::files;
use crate::scene::sources::Sources;

/// The keys whose values are read, in lower case.
const NUMBERS: [&str; 15] =
    ["ka", "kd", "ks", "ke", "tf", "ns", "ni", "d", "tr", "illum", "pr", "pm", "ps", "pc", "pcr"];

/// One material, as its library gives it.
#[derive(Default)]
pub struct Definition {
    /// The library's place, from the scene's folder.
    pub library: PathBuf,
    pub is_blenders: bool,
    /// By their keys in lower case: what follows the key, and the line's number.
    lines: HashMap<String, (String, usize)>,
}

/// A texture's file and options.
pub struct Map<'a> {
    pub file: &'a str,
    options: &'a str,
}

impl Definition {
    /// A single number stands for a grey.
    pub fn color(&self, key: &str) -> Option<Vec3> {
        let numbers = self.numbers(key)?.ok()?;
        Some(
            if let [r, g, b, ..] = numbers[..] { Vec3::new(r, g, b) } else { Vec3::splat(*numbers.first()?) }
                .max(Vec3::ZERO),
        )
    }

    pub fn number(&self, key: &str) -> Option<f32> {
        self.color(key).map(|color| color.x)
    }

    fn numbers(&self, key: &str) -> Option<Result<Vec<f32>>> {
        let (rest, line) = self.lines.get(key)?;
        let words = statements::words(rest).filter(|word| !["-halo", "xyz"].contains(word));
        let numbers = words.take_while(|word| *word != "spectral").map(statements::number).collect::<Result<_>>();
        Some(numbers.map_err(|cause| anyhow!("in {:?}, line {line}: {cause}", self.library)))
    }

    pub fn is_spectral(&self) -> bool {
        self.lines.values().any(|(rest, _)| rest.starts_with("spectral "))
    }

    /// A library may hold mistakes in the materials that are not used.
    pub fn validate(&self) -> Result<()> {
        NUMBERS.iter().filter_map(|key| self.numbers(key)).try_for_each(|numbers| numbers.map(drop))
    }

    /// The first of these maps that it has.
    pub fn map(&self, keys: &[&str]) -> Option<Map<'_>> {
        static OPTIONS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(-[A-Za-z]+(\s+([-+]?[0-9.]+(e[-+]?[0-9]+)?|on|off|[rgbmlz]|sphere))*\s+)*")
                .expect("it is valid")
        });
        let rest = statements::name(&keys.iter().find_map(|key| self.lines.get(*key))?.0);
        let (options, file) = rest.split_at(OPTIONS.find(rest).map_or(0, |found| found.end()));
        (!matches!(file, "" | ".")).then_some(Map { file, options })
    }
}

impl Map<'_> {
    fn words_after(&self, option: &str) -> impl Iterator<Item = &str> {
        self.options.split_whitespace().skip_while(move |word| !word.eq_ignore_ascii_case(option)).skip(1)
    }

    /// An option such as `-s 2 2`. The numbers that it leaves out are those of `default`.
    pub fn pair(&self, option: &str, default: Vec2) -> Vec2 {
        let mut numbers = self.words_after(option).map_while(|word| word.parse().ok()).fuse();
        Vec2::new(numbers.next().unwrap_or(default.x), numbers.next().unwrap_or(default.y))
    }

    pub fn is_clamped(&self) -> bool {
        self.words_after("-clamp").next() == Some("on")
    }
}

#[derive(Default)]
pub struct Libraries {
    definitions: Vec<Definition>,
    by_name: HashMap<String, usize>,
    by_loose_name: HashMap<String, usize>,
    /// Why each of the others could not be read.
    pub missing: Vec<String>,
}

/// Without letter case, or a comment that was written right after its `#`.
fn loosely(name: &str) -> String {
    name.split(" #").next().unwrap_or(name).to_lowercase()
}

impl Libraries {
    /// Each of `lines` names one library, whose name may hold spaces, or several.
    pub fn read<'a>(lines: impl Iterator<Item = &'a str>, sources: &Sources) -> Self {
        let (mut libraries, locate) = (Self::default(), |name| sources.locate(Path::new(""), name));
        for names in lines {
            let (whole, several) = (locate(names), names.split_whitespace().map(locate).collect::<Vec<_>>());
            let are_several = !sources.has(&whole) && several.iter().any(|place| sources.has(place));
            for place in if are_several { several } else { vec![whole] } {
                match sources.read(&place) {
                    Ok(bytes) => libraries.add(&files::decode_names(&bytes), &place),
                    Err(cause) => libraries.missing.push(format!("The materials are left out: {cause:#}.")),
                }
            }
        }
        for definition in &libraries.definitions {
            let is_a_map = |key: &&String| {
                key.starts_with("map_") || ["bump", "norm", "disp", "decal", "refl"].contains(&key.as_str())
            };
            for map in definition.lines.keys().filter(is_a_map).filter_map(|key| definition.map(&[key])) {
                sources.protect(&sources.locate(definition.library.parent().unwrap_or(Path::new("")), map.file));
            }
        }
        libraries
    }

    fn add(&mut self, text: &str, place: &Path) {
        let (first, is_blenders) = (self.definitions.len(), text.starts_with("# Blender"));
        for (line, number) in files::lines(text).zip(1..) {
            let (key, rest) = statements::split(line);
            if key.eq_ignore_ascii_case("newmtl") {
                let name = statements::name(rest);
                self.by_name.insert(name.to_owned(), self.definitions.len());
                self.by_loose_name.insert(loosely(name), self.definitions.len());
                self.definitions.push(Definition { library: place.to_owned(), is_blenders, ..Definition::default() });
            } else if let Some(definition) = self.definitions[first..].last_mut() {
                definition.lines.insert(key.to_ascii_lowercase(), (rest.to_owned(), number));
            }
        }
    }

    pub fn find(&self, name: &str) -> Option<&Definition> {
        // `Material #27` must not be taken for `Material #26`.
        let is_numbered = name.rsplit_once('#').is_some_and(|(_, end)| end.parse::<u64>().is_ok());
        let loose = || self.by_loose_name.get(&loosely(name)).filter(|_| !is_numbered);
        self.by_name.get(name).or_else(loose).map(|&index| &self.definitions[index])
    }
}
