//! Opens a file in the user's editor, at a line.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

const VARIABLES: [&str; 3] = ["KERNELSCOPE_EDITOR", "VISUAL", "EDITOR"];

pub fn open(path: &Path, line: usize) -> Result<()> {
    let chosen = VARIABLES
        .into_iter()
        .filter_map(|name| shlex::split(&std::env::var(name).ok()?))
        .find(|words| !words.is_empty());
    let opened = match chosen {
        Some(words) => start(editor_command(&words, path, line)),
        None => start(editor_command(&["code".to_owned()], path, line)).or_else(|_| open::that_detached(path)),
    };
    opened.with_context(|| format!("Cannot open {path:?} in an editor. Name one in {}", VARIABLES[0]))
}

fn start(mut command: Command) -> std::io::Result<()> {
    command.spawn().map(|mut editor| _ = std::thread::spawn(move || editor.wait()))
}

/// `words` may say where `{file}` and `{line}` go. Otherwise that follows from the editor's name.
pub fn editor_command(words: &[String], path: &Path, line: usize) -> Command {
    let place: &[&str] = match Path::new(&words[0]).file_stem().and_then(|name| name.to_str()).unwrap_or_default() {
        _ if words.iter().any(|word| word.contains("{file}")) => &[],
        "code" | "code-insiders" | "codium" | "cursor" => &["--goto", "{file}:{line}"],
        "subl" | "zed" | "zeditor" | "hx" | "helix" => &["{file}:{line}"],
        "clion" | "idea" | "rustrover" | "kate" => &["--line", "{line}", "{file}"],
        _ => &["+{line}", "{file}"],
    };
    let fill = |word: &str| word.replace("{line}", &line.to_string()).replace("{file}", &path.to_string_lossy());
    let mut command = Command::new(&words[0]);
    command.args(words[1..].iter().map(String::as_str).chain(place.iter().copied()).map(fill));
    command
}
