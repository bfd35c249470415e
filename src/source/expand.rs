//! Expands `#include` ourselves, because drivers' caches miss edits to headers.
//! `#line` keeps the compiler's messages pointing at the right file and line.

use std::collections::HashSet;
use std::path::{Component, Path};
use std::sync::LazyLock;

use regex::Regex;

use super::KernelTree;

const MAX_INCLUDE_DEPTH: usize = 64;
const MAX_BYTES: usize = 16 << 20;

static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"^\s*#\s*(\w+)\s*(?:"([^"]+)"|(\w+))?"#).expect("a valid pattern"));

/// One translation unit, from `entry`. `generated` holds files that stand in for the tree's.
/// A missing include becomes an `#error`, so it only counts in a branch that is compiled.
pub fn expand(tree: &KernelTree, entry: &str, generated: &[(&str, &str)]) -> String {
    let mut expander = Expander { tree, generated, text: String::new(), seen: vec![HashSet::new()], open: Vec::new() };
    expander.include(entry, "");
    if expander.text.len() > MAX_BYTES {
        return format!(
            "#line 1 {entry:?}\n#error Includes expand to over {} MiB. A file may lack its pragma once\n",
            MAX_BYTES >> 20
        );
    }
    expander.text
}

struct Expander<'a> {
    tree: &'a KernelTree,
    generated: &'a [(&'a str, &'a str)],
    text: String,
    /// The `#pragma once` files met in each open `#if` branch. Outside its branch, a file may be needed again.
    seen: Vec<HashSet<String>>,
    /// The files that are being copied, the outermost first.
    open: Vec<String>,
}

impl<'a> Expander<'a> {
    fn find(&self, name: &str) -> Option<&'a str> {
        self.generated.iter().find(|(generated, _)| *generated == name).map(|(_, text)| *text).or(self.tree.file(name))
    }

    fn include(&mut self, wanted: &str, from: &str) {
        let names = [within_tree(&Path::new(from).with_file_name(wanted)), within_tree(Path::new(wanted))];
        let Some((name, source)) = names.into_iter().find_map(|name| self.find(&name).map(|source| (name, source)))
        else {
            self.text += &format!("#error There is no file {wanted:?} in the kernel folder\n");
            return;
        };
        if self.seen.iter().any(|branch| branch.contains(&name)) || self.text.len() > MAX_BYTES {
            return;
        }
        // A file with an `#ifndef` guard may come round once more. Its own includes are then in a skipped branch.
        let rounds = self.open.iter().filter(|open| **open == name).count();
        if rounds >= 2 || self.open.len() >= MAX_INCLUDE_DEPTH {
            self.text += &format!("#error Includes nest too deeply at {wanted:?}. A file may lack its pragma once\n");
            return;
        }

        let once = source.lines().any(is_pragma_once);
        if once {
            let guard = format!("KS_INCLUDED_{}", &blake3::hash(name.as_bytes()).to_hex()[..12]);
            self.text += &format!("#ifndef {guard}\n#define {guard}\n");
            self.seen.last_mut().expect("the outermost branch stays open").insert(name.clone());
        }
        self.open.push(name.clone());
        self.copy_lines(&name, source);
        self.open.pop();
        if once {
            self.text += "#endif\n";
        }
    }

    fn copy_lines(&mut self, name: &str, source: &str) {
        let line_marker = |number: usize| format!("#line {number} \"{}\"\n", name.replace('"', "\\\""));
        self.text += &line_marker(1);
        let mut in_comment = false;

        for (index, line) in source.lines().enumerate() {
            let directive = if in_comment || !line.contains('#') { None } else { DIRECTIVE.captures(line) };
            in_comment = ends_in_comment(line, in_comment);
            let keyword = directive.as_ref().map_or("", |found| &found[1]);

            match directive.as_ref().and_then(|found| found.get(2)) {
                Some(file) if keyword == "include" => {
                    self.include(file.as_str(), name);
                    self.text += &line_marker(index + 1);
                    // What follows the name may open a comment.
                    self.text += &line[file.end() + 1..];
                }
                _ if keyword == "pragma" && is_pragma_once(line) => {}
                _ => self.text += line,
            }
            self.text.push('\n');

            if matches!(keyword, "else" | "elif" | "endif") {
                self.seen.truncate((self.seen.len() - 1).max(1));
                // The compiler ignores the markers inside a branch that it skips.
                if !in_comment && !line.ends_with('\\') {
                    self.text += &line_marker(index + 2);
                }
            }
            if matches!(keyword, "if" | "ifdef" | "ifndef" | "else" | "elif") {
                self.seen.push(HashSet::new());
            }
        }
    }
}

fn is_pragma_once(line: &str) -> bool {
    line.contains("once")
        && DIRECTIVE
            .captures(line)
            .is_some_and(|found| &found[1] == "pragma" && found.get(3).is_some_and(|word| word.as_str() == "once"))
}

fn ends_in_comment(mut line: &str, mut in_comment: bool) -> bool {
    while let Some(at) = line.find(if in_comment { "*/" } else { "/*" }) {
        if !in_comment && (line[..at].contains("//") || line[..at].matches('"').count() % 2 == 1) {
            break;
        }
        line = &line[at + 2..];
        in_comment = !in_comment;
    }
    in_comment
}

/// The tree's name for a path that may hold `.` and `..`.
fn within_tree(path: &Path) -> String {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if !parts.is_empty() => drop(parts.pop()),
            other => parts.push(other.as_os_str().to_string_lossy()),
        }
    }
    parts.join("/")
}
