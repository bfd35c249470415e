//! Finds the debugging tools in the kernel source, and numbers them for a debug build.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::tree::Files;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)"(?:\\.|[^"\\\n])*"|/\*.*?\*/|//[^\n]*"#));
static TOOL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"define\s+\w+|\bDEBUG_(?<kind>COUNT|VIEW|MEAN|PROBE|END|ASSERT)\s*(?<open>\()\s*(?:"(?<name>[^"]*)")?"#)
});
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:KS_(?:INLINE|FUNC|PLAIN_FUNC|INTERSECT|RARE)|static|inline)\s[^(;{]*?(\w+)\s*\(([^)]*)\)\s*[{;]")
});
static CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(\w+)\s*\((\s*(?:void\s*)?\))?"));
static ENUM: LazyLock<Regex> = LazyLock::new(|| pattern(r"enum\s*\{([\w\s,]*)\}"));

/// In the order in which their uses are numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ToolKind {
    Count,
    View,
    Mean,
    Probe,
    End,
    Assert,
}

/// One use of a tool.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub kind: ToolKind,
    /// For an assertion, its line of source.
    pub name: String,
    pub file: String,
    pub line: usize,
}

impl Site {
    pub fn is_paintable(&self) -> bool {
        self.kind <= ToolKind::Mean
    }

    /// Counters and views of one name are one, wherever they are.
    fn is_one_with(&self, other: &Self) -> bool {
        self == other || (self.is_paintable() && (self.kind, &self.name) == (other.kind, &other.name))
    }
}

#[derive(Debug, Default)]
pub struct Tools {
    /// By their numbers.
    pub sites: Vec<Site>,
    /// The members of each enum that counts from 0.
    enums: Vec<Vec<String>>,
}

impl Tools {
    pub(super) fn find(files: &Files) -> Self {
        let mut tools = Self::default();
        for (file, code) in code_of(files) {
            for (_, site) in uses(file, &code) {
                if !tools.sites.iter().any(|known| known.is_one_with(&site)) {
                    tools.sites.push(site);
                }
            }
            let members = |found: Captures| found[1].split(',').map(|member| member.trim().to_owned()).collect();
            tools.enums.extend(ENUM.captures_iter(&code).map(members));
        }
        tools.sites.sort_by_key(|site| site.kind);
        tools
    }

    pub fn counters(&self) -> &[Site] {
        &self.sites[..self.sites.partition_point(|site| site.kind == ToolKind::Count)]
    }

    /// The names of what can be painted.
    pub fn views(&self) -> impl Iterator<Item = &str> + Clone {
        self.sites.iter().filter(|site| site.is_paintable()).map(|site| site.name.as_str())
    }

    pub fn view_number(&self, name: &str) -> Option<u32> {
        self.views().position(|view| view.eq_ignore_ascii_case(name)).map(|number| number as u32)
    }

    /// Whether there is a counter or an assertion that `others` lack.
    pub fn checks_more_than(&self, others: &Self) -> bool {
        let mut checks = self.sites.iter().filter(|site| matches!(site.kind, ToolKind::Count | ToolKind::Assert));
        checks.any(|site| !others.sites.iter().any(|other| (other.kind, &other.name) == (site.kind, &site.name)))
    }

    /// For "lobe", the members of the enum that starts with `LOBE_`, without that and in lower case.
    pub fn enum_members(&self, name: &str) -> Vec<String> {
        let prefix = format!("{}_", name.to_uppercase());
        let members = self.enums.iter().find(|members| members[0].starts_with(&prefix)).into_iter().flatten();
        members.map_while(|member| member.strip_prefix(&prefix)).map(str::to_lowercase).collect()
    }

    /// The files as `debug/watch.h` needs them. No line moves, so messages still point at the user's own text.
    pub(super) fn instrument(&self, files: &Files) -> Files {
        let code: Vec<(&String, String)> = code_of(files).collect();
        let borrowers = functions_that_need_globals(&code);
        let mut instrumented = files.clone();
        for (file, code) in &code {
            let number = |(open, site): (usize, Site)| {
                let number = self.sites.iter().position(|known| known.is_one_with(&site)).unwrap_or_default();
                (code[..open].trim_end().len()..open + 1, format!("_AT({number}, "))
            };
            let mut edits: Vec<_> = uses(file, code).map(number).chain(lendings(code, &borrowers)).collect();
            edits.sort_by_key(|(place, _)| std::cmp::Reverse(place.start));
            let mut text = files[*file].to_string();
            edits.into_iter().for_each(|(place, new)| text.replace_range(place, &new));
            instrumented.insert((*file).clone(), text.into());
        }
        instrumented
    }
}

/// Each source file with its comments made blank, so that every byte keeps its place.
pub(super) fn code_of(files: &Files) -> impl Iterator<Item = (&String, String)> {
    let blank = |found: &Captures| -> String {
        let is_comment = found[0].starts_with('/');
        if is_comment {
            found[0].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect()
        } else {
            found[0].into()
        }
    };
    let sources = files.iter().filter(|(name, _)| !name.ends_with(".toml"));
    sources.map(move |(name, text)| (name, STRING_OR_COMMENT.replace_all(text, blank).into_owned()))
}

/// Each with the place of its opening parenthesis.
fn uses<'a>(file: &'a str, code: &'a str) -> impl Iterator<Item = (usize, Site)> + 'a {
    TOOL.captures_iter(code).filter_map(move |found| {
        let open = found.name("open")?.start();
        let kind = match &found["kind"] {
            "COUNT" => ToolKind::Count,
            "VIEW" => ToolKind::View,
            "MEAN" => ToolKind::Mean,
            "PROBE" => ToolKind::Probe,
            "END" => ToolKind::End,
            _ => ToolKind::Assert,
        };
        let line = code[..open].matches('\n').count();
        let statement = code[found.get(0)?.start()..].split_inclusive([';', '\n']).next();
        let name = found.name("name").map(|name| name.as_str()).or(statement)?;
        Some((open, Site { kind, name: name.trim().to_owned(), file: file.to_owned(), line: line + 1 }))
    })
}

/// Those with no `kg` that use a tool, or call one that does. OpenCL has no other way to the thread's state.
fn functions_that_need_globals<'a>(code: &'a [(&String, String)]) -> BTreeSet<&'a str> {
    let without_globals = |code: &'a str| {
        FUNCTION
            .captures_iter(code)
            .filter(|found| found[0].ends_with('{') && !found[2].contains("KernelGlobals"))
            .filter_map(move |found| Some((found.get(1)?.as_str(), body(&code[found.get(0)?.end()..]))))
    };
    let functions: Vec<(&str, &str)> = code.iter().flat_map(|(_, code)| without_globals(code)).collect();
    let mut needing = BTreeSet::new();
    loop {
        let needs = |body: &str| {
            uses("", body).next().is_some() || CALL.captures_iter(body).any(|call| needing.contains(&call[1]))
        };
        let found: BTreeSet<&str> = functions.iter().filter(|(_, body)| needs(body)).map(|(name, _)| *name).collect();
        if found == needing {
            return found;
        }
        needing = found;
    }
}

/// Up to the brace that closes the one before `rest`.
fn body(rest: &str) -> &str {
    let mut depth = 1;
    let is_the_end = |letter: char| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        depth == 0
    };
    &rest[..rest.find(is_the_end).unwrap_or(rest.len())]
}

/// The edits that add `kg` to the declarations of each of `borrowers`, and to each call.
fn lendings<'a>(code: &'a str, borrowers: &'a BTreeSet<&str>) -> impl Iterator<Item = (Range<usize>, String)> + 'a {
    let definitions: BTreeSet<usize> =
        FUNCTION.captures_iter(code).filter_map(|found| Some(found.get(1)?.start())).collect();
    CALL.captures_iter(code).filter(|call| borrowers.contains(&call[1])).filter_map(move |call| {
        let whole = call.get(0)?;
        let globals = if definitions.contains(&whole.start()) { "const KernelGlobals *kg" } else { "kg" };
        Some(match call.get(2) {
            Some(no_arguments) => (no_arguments.range(), format!("{globals})")),
            None => (whole.end()..whole.end(), format!("{globals}, ")),
        })
    })
}
