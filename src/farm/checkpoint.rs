//! A snapshot on disk, beside the picture that it will become: a ZIP file of its position as JSON, and its buffers.

use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::files;
use crate::render::{Bytes, Snapshot};

const EXTENSION: &str = "checkpoint";
/// A later format will have another name for it.
const POSITION: &str = "position-1.json";

/// The job is in the name, so another job neither resumes from it nor replaces it.
pub fn path_for(picture: &Path, job: &str) -> PathBuf {
    picture.with_added_extension(job).with_added_extension(EXTENSION)
}

/// Of any job.
pub fn exists_for(picture: &Path) -> bool {
    let is_one = |path: PathBuf| {
        files::extension_of(&path) == EXTENSION && path.with_extension("").file_stem() == picture.file_name()
    };
    files::folder_of(picture).read_dir().into_iter().flatten().flatten().any(|entry| is_one(entry.path()))
}

pub fn write(path: &Path, snapshot: &Snapshot) -> Result<()> {
    let position = serde_json::to_vec(&snapshot.position)?;
    let buffers = Snapshot::BUFFERS.iter().zip(&snapshot.contents).map(|(buffer, bytes)| (buffer.name(), &bytes.0));
    files::fill_atomically(path, |file| {
        let mut zip = ZipWriter::new(BufWriter::new(file));
        for (name, bytes) in [(POSITION, &position)].into_iter().chain(buffers) {
            zip.start_file(
                name,
                SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true),
            )?;
            zip.write_all(bytes)?;
        }
        zip.finish()?.flush()
    })
}

pub fn read(path: &Path) -> Result<Snapshot> {
    let read = || -> Result<Snapshot> {
        let (file, length) = (std::fs::File::open(path)?, path.metadata()?.len());
        let mut zip = ZipArchive::new(file)?;
        let mut entry = |name: &str| -> Result<Vec<u8>> {
            let mut bytes = Vec::new();
            zip.by_name(name)?.take(length).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let position = serde_json::from_slice(&entry(POSITION)?)?;
        Ok(Snapshot {
            position,
            contents: Snapshot::BUFFERS.iter().map(|buffer| entry(buffer.name()).map(Bytes)).collect::<Result<_>>()?,
        })
    };
    read().map_err(|cause| {
        anyhow!(
            "Cannot resume from {path:?}: it is damaged, or from a newer release ({cause}). Delete it to start over."
        )
    })
}
