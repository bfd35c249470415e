//! Rewrites an OBJ file's text as the library reads it best, and finds the line that it cannot read.

use std::fmt::Write;

use anyhow::{Result, anyhow, ensure};
use indexmap::IndexSet;

use super::statements;
use crate::files;

/// It stands in for a `#` in an object's name, which the library would take for a comment.
pub const HASH: &str = "\u{e023}";

#[derive(Default)]
pub struct Tidied<'a> {
    pub text: String,
    /// What follows each `mtllib`.
    pub libraries: IndexSet<&'a str>,
    /// The text names each material by its place here.
    pub materials: IndexSet<&'a str>,
}

pub fn tidy(text: &str) -> Result<Tidied<'_>> {
    let mut tidied = Tidied { text: String::with_capacity(text.len() + 32), ..Tidied::default() };
    for line in files::lines(text) {
        let ((key, rest), out) = (statements::split(line), &mut tidied.text);
        match key {
            "v" | "vn" | "vt" | "f" => {
                if statements::words(if rest.contains(',') { rest } else { "" }).any(|word| word.contains(',')) {
                    find_mistake(text)?;
                }
                out.push_str(line);
            }
            _ => match key.to_ascii_lowercase().as_str() {
                "mtllib" => _ = tidied.libraries.insert(statements::name(rest)),
                "usemtl" => write!(out, "usemtl {}", tidied.materials.insert_full(statements::name(rest)).0)?,
                key @ ("o" | "g") => write!(out, "{key} {}", statements::name(rest).replace('#', HASH))?,
                // The library takes group 0 for a smooth one.
                "s" if rest == "0" => out.push_str("s off"),
                // A comment that ends in a backslash would swallow the next line.
                key if key.starts_with('#') => {}
                key => write!(out, "{key} {rest}")?,
            },
        }
        out.push('\n');
    }
    // The library gives up on faces that name normals or texture coordinates in a file that has none.
    tidied.text.push_str("vn 0 0 0\nvt 0 0\n");
    Ok(tidied)
}

/// Fails with the first line whose numbers are wrong.
pub fn find_mistake(text: &str) -> Result<()> {
    let is_a_vertex = |line: &&str| statements::split(line).0.eq_ignore_ascii_case("v");
    let (all, mut so_far) = (files::lines(text).filter(is_a_vertex).count() as i64, 0);
    for (line, number) in files::lines(text).zip(1..) {
        let (key, rest) = statements::split(line);
        let mut words = statements::words(rest).filter(|word| *word != "\\");
        let check_corner = |corner: &str| {
            let numbers = corner.split('/').filter(|part| !part.is_empty()).map(str::parse::<i64>);
            let numbers: Vec<i64> = numbers
                .collect::<Result<_, _>>()
                .map_err(|_| anyhow!("{corner:?} is no corner of a face. Export it again"))?;
            let vertex = numbers.first().copied().unwrap_or(0);
            let exists = (1..=all).contains(&vertex) || (-so_far..0).contains(&vertex);
            ensure!(exists, "a face uses vertex {vertex}, and there are {all}, counted from 1. Export it again");
            Ok(())
        };
        let outcome = match key.to_ascii_lowercase().as_str() {
            key @ ("v" | "vn" | "vt") => {
                so_far += i64::from(key == "v");
                words.map(statements::number).collect::<Result<Vec<_>>>().and_then(|numbers| {
                    let is_whole = key == "vt" || numbers.len() >= 3 || rest.ends_with('\\');
                    ensure!(
                        is_whole,
                        "it has {} of 3 coordinates. The file may be cut off. Export it again",
                        numbers.len()
                    );
                    Ok(())
                })
            }
            "f" => words.try_for_each(check_corner),
            _ => Ok(()),
        };
        outcome.map_err(|cause| anyhow!("line {number}: {cause}"))?;
    }
    Ok(())
}
