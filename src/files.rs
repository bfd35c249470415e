//! Where the program keeps its own files, and how it writes any file.

use std::borrow::Cow;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// The user's folders for compiled kernels and for preferences.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Folders {
    pub cache: PathBuf,
    pub config: PathBuf,
}

impl Folders {
    /// The system's usual places, or `KERNELSCOPE_HOME` if that is set.
    pub fn for_user() -> Result<Self> {
        if let Some(home) = std::env::var_os("KERNELSCOPE_HOME") {
            return Ok(Self::inside(&std::path::absolute(home)?));
        }
        let usual = directories::ProjectDirs::from("", "", "kernelscope")
            .context("There is no home folder. Set KERNELSCOPE_HOME to a folder that kernelscope may write to.")?;
        Ok(Self { cache: usual.cache_dir().into(), config: usual.config_dir().into() })
    }

    pub fn inside(home: &Path) -> Self {
        Self { cache: home.join("cache"), config: home.join("config") }
    }
}

/// The folder that holds `path`, also when `path` is a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Absolute and without `..`, where the file's folder exists. A link to the file itself keeps its name.
pub fn real_path(path: &Path) -> PathBuf {
    let real = match path.file_name().filter(|_| !path.is_dir()) {
        Some(name) => dunce::canonicalize(folder_of(path)).map(|folder| folder.join(name)),
        None => dunce::canonicalize(path),
    };
    real.unwrap_or_else(|_| path.to_owned())
}

/// The file that reading or writing `path` reaches through any links, whether or not it exists yet.
pub fn link_target(path: &Path) -> PathBuf {
    /// The system gives up on a circle of links after as many.
    const MOST_LINKS: usize = 40;
    if let Ok(existing) = dunce::canonicalize(path) {
        return existing;
    }
    let follow = |link: &PathBuf| Some(real_path(&folder_of(link).join(link.read_link().ok()?)));
    std::iter::successors(Some(real_path(path)), follow).take(MOST_LINKS).last().unwrap_or_default()
}

/// Whether it is a pipe or a device, such as `/dev/stdout`. Those are written to, and never replaced.
pub fn is_a_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|about| !about.is_file() && !about.is_dir())
}

/// The extension in lower case, or nothing.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Its error is the end of a sentence that names the file.
pub fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(cannot_read)
}

/// The same for all of it.
pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(cannot_read)
}

/// Of the file's contents.
pub fn hash(path: &Path) -> Result<blake3::Hash> {
    Ok(blake3::Hasher::new().update_reader(fs_err::File::open(path)?)?.finalize())
}

fn in_words(cause: &std::io::Error) -> String {
    match cause.kind() {
        std::io::ErrorKind::NotFound => "no such file or folder".to_owned(),
        kind => kind.to_string(),
    }
}

fn cannot_read(cause: std::io::Error) -> anyhow::Error {
    anyhow::anyhow!("{}. Check the path", in_words(&cause))
}

fn cannot_write(path: &Path, cause: std::io::Error) -> anyhow::Error {
    anyhow::anyhow!("Cannot write {path:?}: {}. Choose a place that exists and can be written to.", in_words(&cause))
}

/// Replaces the file whole or not at all, so a crash or a full disk leaves the old one. A link stays a link.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    fill_atomically(path, |file| file.write_all(bytes))
}

/// The same, for contents that are too large to hold.
pub fn fill_atomically(path: &Path, fill: impl FnOnce(&mut File) -> std::io::Result<()>) -> Result<()> {
    let write = || -> std::io::Result<()> {
        if is_a_stream(path) {
            return fill(&mut File::options().write(true).open(path)?);
        }
        let mut file = atomic_write_file::AtomicWriteFile::open(link_target(path))?;
        fill(file.as_file_mut())?;
        file.commit()
    };
    write().map_err(|cause| cannot_write(path, cause))
}

/// As [`write_atomically`], for the program's own files, whose folder may not exist yet.
pub fn write_own_file(path: &Path, bytes: &[u8]) -> Result<()> {
    std::fs::create_dir_all(folder_of(path)).map_err(|cause| cannot_write(path, cause))?;
    write_atomically(path, bytes)
}

/// Fails now if writing `path` would fail after a long render.
pub fn check_writable(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Err(cannot_write(path, std::io::ErrorKind::IsADirectory.into()));
    }
    if is_a_stream(path) {
        return Ok(());
    }
    tempfile::tempfile_in(folder_of(&link_target(path))).map(drop).map_err(|cause| cannot_write(path, cause))
}

/// Text as editors save it: UTF-8, or UTF-16 with a byte-order mark.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The same for text that holds names, which must stay different whatever their encoding.
pub fn decode_names(bytes: &[u8]) -> Cow<'_, str> {
    if encoding_rs::Encoding::for_bom(bytes).is_some() { decode_text(bytes).into() } else { spell_out(bytes) }
}

/// Bytes that are not UTF-8 are written as `%E9`.
pub fn spell_out(bytes: &[u8]) -> Cow<'_, str> {
    let spell = |chunk: std::str::Utf8Chunk| {
        chunk.invalid().iter().fold(chunk.valid().to_owned(), |text, byte| text + &format!("%{byte:02X}"))
    };
    str::from_utf8(bytes).map_or_else(|_| bytes.utf8_chunks().map(spell).collect(), Cow::Borrowed)
}

/// The lines of a text, whether Unix, Windows or an old Mac ended them.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

/// What tells one version of a file from another. That of a missing file is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp(Option<(SystemTime, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok())
    }
}
