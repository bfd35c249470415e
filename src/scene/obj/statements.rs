//! The lines of OBJ and MTL files, as exporters write them.

use anyhow::{Result, anyhow};

/// A line's first word, and the rest of it.
pub fn split(line: &str) -> (&str, &str) {
    let line = line.trim_ascii();
    line.split_once([' ', '\t']).map_or((line, ""), |(key, rest)| (key, rest.trim_ascii_start()))
}

/// 3ds Max names materials as in `Material #25`. So only a `#` that stands by itself starts a comment here.
pub fn name(rest: &str) -> &str {
    let stands_alone = |at: &usize| {
        rest[..*at].ends_with([' ', '\t']) && rest[at + 1..].chars().next().is_none_or(char::is_whitespace)
    };
    rest[..rest.match_indices('#').map(|(at, _)| at).find(stands_alone).unwrap_or(rest.len())].trim_end()
}

/// The words before any comment.
pub fn words(rest: &str) -> impl Iterator<Item = &str> {
    // Microsoft's C library prints a NaN as `1.#QNAN`, which is no comment.
    let comment = rest.match_indices('#').map(|(at, _)| at).find(|&at| !rest[..at].ends_with("1."));
    rest[..comment.unwrap_or(rest.len())].split_ascii_whitespace()
}

/// Its error is the end of a sentence that names the line.
pub fn number(word: &str) -> Result<f32> {
    word.parse().map_err(|_| match word.replacen(',', ".", 1).parse::<f32>() {
        Ok(_) => anyhow!("{word:?} has a comma. Export it again with decimal points"),
        Err(_) => anyhow!("{word:?} is not a number. Correct it, or export it again"),
    })
}
