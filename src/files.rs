//! Where the program keeps its own files, and how it writes any file.

use std::collections::HashSet;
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

/// Replaces the file whole or not at all, so a crash or a full disk leaves the old one.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    fill_atomically(path, |file| file.write_all(bytes))
}

/// The same, for contents that are too large to hold.
pub fn fill_atomically(path: &Path, fill: impl FnOnce(&mut File) -> std::io::Result<()>) -> Result<()> {
    let write = || -> std::io::Result<()> {
        let mut file = atomic_write_file::AtomicWriteFile::open(path)?;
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
    tempfile::tempfile_in(folder_of(path)).map(drop).map_err(|cause| cannot_write(path, cause))
}

/// Fails if one of `outputs` would replace one of `inputs`, or another output.
pub fn check_distinct<'a>(outputs: &[&'a Path], inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let real = |path: &Path| {
        path.canonicalize()
            .or_else(|_| folder_of(path).canonicalize().map(|folder| folder.join(path.file_name().unwrap_or_default())))
    };
    let mut taken: HashSet<PathBuf> = inputs.into_iter().flat_map(real).collect();
    for output in outputs {
        let is_free = real(output).map_or(true, |path| taken.insert(path));
        anyhow::ensure!(
            is_free,
            "{output:?} is one of this job's other files, and would be lost. Write to another name."
        );
    }
    Ok(())
}

/// Text as editors save it: UTF-8, or UTF-16 with a byte-order mark.
pub fn decode_text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// What tells one version of a file from another. That of a missing file is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp(Option<(SystemTime, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(path.metadata().and_then(|about| Ok((about.modified()?, about.len()))).ok())
    }
}
