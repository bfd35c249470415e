//! All that the commands print. Scenes and presets name things as they like, so control characters are spelt out here.

use std::fmt::Display;
use std::io::Write;

use anyhow::Result;

/// An escape code could clear the screen or set the clipboard, and the others can reorder a line. JSON reads this spelling too.
fn harmless(text: impl Display) -> String {
    let is_harmful = |letter: char| {
        (letter.is_control() && !matches!(letter, '\n' | '\t'))
            || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let spell = |letter: char| if is_harmful(letter) { format!("\\u{:04x}", letter as u32) } else { letter.into() };
    text.to_string().chars().map(spell).collect()
}

/// Data goes to standard output. Unlike `println!`, this does not panic on a closed pipe.
pub fn print(data: impl Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", harmless(data))?)
}

/// Messages go to standard error. A render outlives its terminal, so a failure here is no reason to stop.
pub fn say(message: impl Display) {
    writeln!(std::io::stderr(), "{}", harmless(message)).ok();
}

/// As `eprintln!`, through [`say`].
macro_rules! tell {
    ($($format:tt)*) => { $crate::cli::terminal::say(format_args!($($format)*)) };
}
