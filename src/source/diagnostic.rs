//! The compilers' messages, as file, line and text.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use super::KernelTree;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub is_error: bool,
    /// Within the kernel folder.
    pub file: String,
    pub line: usize,
    pub message: String,
    pub source_line: String,
}

impl Diagnostic {
    pub fn new(tree: &KernelTree, file: &str, line: usize, message: &str, is_error: bool) -> Self {
        let source_line = tree.file(file).and_then(|text| text.lines().nth(line.saturating_sub(1))).unwrap_or_default();
        Self {
            is_error,
            file: file.to_owned(),
            line,
            message: message.to_owned(),
            source_line: source_line.trim().to_owned(),
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let severity = if self.is_error { "error" } else { "warning" };
        write!(out, "{}:{}: {severity}: {}\n    {}", self.file, self.line, self.message, self.source_line)
    }
}

static STYLES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        // PoCL
        r"^(?<severity>error|warning): (?<file>.+?):(?<line>\d+):\d+(?: <[^>]*>)?: (?<message>.*)",
        // GCC, Clang, and the OpenCL compilers made from Clang
        r"^(?<file>.+?):(?<line>\d+):(?:\d+:)? (?:fatal )?(?<severity>error|warning|note): (?<message>.*)",
        // NVRTC
        r"^(?<file>.+?)\((?<line>\d+)\): (?:catastrophic )?(?<severity>error|warning)[^:]*: (?<message>.*)",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

pub fn parse_diagnostics(log: &str, tree: &KernelTree) -> Vec<Diagnostic> {
    let mut diagnostics: Vec<Diagnostic> = Vec::new();
    for found in log.lines().filter_map(|line| STYLES.iter().find_map(|style| style.captures(line))) {
        let (file, line) = (&found["file"], found["line"].parse().unwrap_or(0));
        if &found["severity"] != "note" {
            diagnostics.push(Diagnostic::new(tree, file, line, &found["message"], &found["severity"] == "error"));
        } else if let Some(last) =
            diagnostics.last_mut().filter(|_| found["message"].starts_with("in expansion of macro"))
        {
            // GCC blames the macro, but the mistake is where it is used.
            *last = Diagnostic::new(tree, file, line, &last.message, last.is_error);
        }
    }
    // GCC says this of every hook that follows a mistake.
    if diagnostics.iter().any(|one| one.is_error) {
        diagnostics.retain(|one| one.is_error || !one.message.ends_with("used but never defined"));
    }
    diagnostics.dedup();
    diagnostics
}
