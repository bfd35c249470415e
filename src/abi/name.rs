//! The name of something that the kernels declare.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

/// It is short enough to be copied like a number, and holds only what C allows in an identifier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Name([u8; Self::MOST_LETTERS]);

impl Name {
    const MOST_LETTERS: usize = 48;

    /// For a name that the program itself knows.
    pub const fn of(text: &str) -> Self {
        let mut bytes = [0; Self::MOST_LETTERS];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
        Self(bytes)
    }

    /// Such as "Radiance cache".
    pub fn label(&self) -> String {
        self[..1].to_uppercase() + &self[1..].replace('_', " ")
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_plain = text.starts_with(|first: char| first.is_ascii_lowercase())
            && text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        match (is_plain, text.len() <= Self::MOST_LETTERS) {
            (true, true) => Ok(Self::of(&text)),
            (true, false) => Err(format!("{text:?} is longer than {} letters. Shorten it.", Self::MOST_LETTERS)),
            _ => Err(format!("{text:?} must start with a letter, and be written with a to z, 0 to 9 and _ alone.")),
        }
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.to_string()
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(self)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&**self, out)
    }
}
