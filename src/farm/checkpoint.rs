//! An unfinished render on disk, beside the picture that it will become: a ZIP file of its position as JSON, and its buffers.

use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::files;
use crate::render::{Bytes, Snapshot};

const EXTENSION: &str = "checkpoint";

/// By name.
pub type Buffers<'a> = Vec<(&'a str, &'a [u8])>;

pub trait Resumable: Sized {
    /// The name of its JSON. A later format will have another.
    const POSITION: &str;

    /// Its JSON, and its buffers.
    fn store(&self) -> Result<(Vec<u8>, Buffers<'_>)>;

    fn restore(position: &[u8], buffer: impl FnMut(&str) -> Result<Vec<u8>>) -> Result<Self>;
}

impl Resumable for Snapshot {
    const POSITION: &str = "position-1.json";

    fn store(&self) -> Result<(Vec<u8>, Buffers<'_>)> {
        let buffers = Self::BUFFERS.iter().zip(&self.contents).map(|(buffer, bytes)| (buffer.name(), &bytes.0[..]));
        Ok((serde_json::to_vec(&self.position)?, buffers.collect()))
    }

    fn restore(position: &[u8], mut buffer: impl FnMut(&str) -> Result<Vec<u8>>) -> Result<Self> {
        let contents = Self::BUFFERS.iter().map(|wanted| buffer(wanted.name()).map(Bytes)).collect::<Result<_>>()?;
        Ok(Self { position: serde_json::from_slice(position)?, contents })
    }
}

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

pub fn write<T: Resumable>(path: &Path, render: &T) -> Result<()> {
    let (position, buffers) = render.store()?;
    files::fill_atomically(path, |file| {
        let mut zip = ZipWriter::new(BufWriter::new(file));
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
        for (name, bytes) in [(T::POSITION, &position[..])].into_iter().chain(buffers) {
            zip.start_file(name, options)?;
            zip.write_all(bytes)?;
        }
        zip.finish()?.flush()
    })
}

pub fn read<T: Resumable>(path: &Path) -> Result<T> {
    let read = || -> Result<T> {
        let (file, length) = (std::fs::File::open(path)?, path.metadata()?.len());
        let mut zip = ZipArchive::new(file)?;
        let mut entry = |name: &str| -> Result<Vec<u8>> {
            let mut bytes = Vec::new();
            zip.by_name(name)?.take(length).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        T::restore(&entry(T::POSITION)?, entry)
    };
    read().map_err(|cause| {
        anyhow!(
            "Cannot resume from {path:?}: it is damaged, or from a newer release ({cause}). Delete it to start over."
        )
    })
}
