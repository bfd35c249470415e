//! An unfinished render on disk, beside the picture that it will become: a ZIP file of its position as JSON, and its buffers.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::Ledger;
use super::sum::Sum;
use crate::files;
use crate::image::Picture;
use crate::render::{Bytes, Position, Snapshot};

const EXTENSION: &str = "checkpoint";
const ABOUT: &str = "about.json";

/// What a checkpoint says of itself. Those of the first release say nothing.
#[derive(Serialize, Deserialize)]
struct About {
    release: String,
    size: [u32; 2],
}

/// By name.
pub type Buffers<'a> = Vec<(&'a str, &'a [u8])>;

pub trait Resumable: Sized {
    /// The name of its JSON. A later format will have another.
    const POSITION: &str;

    /// How far it has come.
    fn samples(&self) -> u32;

    /// Its JSON, and its buffers.
    fn store(&self) -> Result<(Vec<u8>, Buffers<'_>)>;

    fn restore(position: &[u8], buffer: impl FnMut(&str) -> Result<Vec<u8>>) -> Result<Self>;
}

impl Resumable for Snapshot {
    const POSITION: &str = "position-1.json";

    fn samples(&self) -> u32 {
        self.position.progress.samples
    }

    fn store(&self) -> Result<(Vec<u8>, Buffers<'_>)> {
        Ok((serde_json::to_vec(&self.position)?, self.buffers().collect()))
    }

    fn restore(position: &[u8], mut buffer: impl FnMut(&str) -> Result<Vec<u8>>) -> Result<Self> {
        let position: Position = serde_json::from_slice(position)?;
        let contents = position.buffers.iter().map(|name| buffer(name).map(Bytes)).collect::<Result<_>>()?;
        Ok(Self { position, contents })
    }
}

/// The job is in the name, so another job neither resumes from it nor replaces it.
pub fn path_for(picture: &Path, job: &str) -> PathBuf {
    picture.with_added_extension(job).with_added_extension(EXTENSION)
}

pub fn is_checkpoint(path: &Path) -> bool {
    files::extension_of(path) == EXTENSION
}

/// Those of any job.
pub fn all_for(picture: &Path) -> Vec<PathBuf> {
    let is_one = |path: &PathBuf| is_checkpoint(path) && path.with_extension("").file_stem() == picture.file_name();
    files::folder_of(picture)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(is_one)
        .collect()
}

pub fn write<T: Resumable>(path: &Path, render: &T, size: [u32; 2]) -> Result<()> {
    let ((position, buffers), about) =
        (render.store()?, serde_json::to_vec(&About { release: super::release(), size })?);
    files::fill_atomically(path, |file| {
        let mut zip = ZipWriter::new(BufWriter::new(file));
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
        for (name, bytes) in [(ABOUT, &about[..]), (T::POSITION, &position[..])].into_iter().chain(buffers) {
            zip.start_file(name, options)?;
            zip.write_all(bytes)?;
        }
        zip.finish()?.flush()
    })
}

struct Archive(ZipArchive<File>, u64);

impl Archive {
    fn open(path: &Path) -> Result<Self> {
        Ok(Self(ZipArchive::new(files::open(path)?)?, path.metadata()?.len()))
    }

    fn entry(&mut self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.0.by_name(name)?.take(self.1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn about(&mut self) -> Option<About> {
        serde_json::from_slice(&self.entry(ABOUT).ok()?).ok()
    }

    fn restore<T: Resumable>(&mut self) -> Result<T> {
        T::restore(&self.entry(T::POSITION)?, |name| self.entry(name))
    }
}

pub fn read<T: Resumable>(path: &Path) -> Result<T> {
    let read = Archive::open(path).and_then(|mut archive| archive.restore());
    read.map_err(|cause| anyhow!("Cannot resume from {path:?}: it is damaged ({cause}). Delete it to start over."))
}

pub fn is_of_another_release(path: &Path) -> bool {
    Archive::open(path).is_ok_and(|mut archive| archive.about().is_none_or(|about| about.release != super::release()))
}

/// The picture of the samples that it holds, whichever release took them. `size` is for a checkpoint that does not say.
pub fn picture(path: &Path, size: Option<[u32; 2]>) -> Result<Picture> {
    let develop = || {
        let mut archive = Archive::open(path)?;
        if archive.0.index_for_name(Ledger::POSITION).is_some() {
            return archive.restore::<Ledger>()?.sum.picture().context("it holds no samples");
        }
        let snapshot: Snapshot = archive.restore()?;
        let buffer =
            |wanted: &str| snapshot.buffers().find(|(name, _)| *name == wanted).map_or(&[][..], |(_, bytes)| bytes);
        // The list starts with every pixel of the region, and later ones overwrite only its start.
        let listed: Vec<[u16; 2]> = bytemuck::pod_collect_to_vec(buffer("pixel_list"));
        let reach = [0, 1].map(|axis: usize| listed.iter().map(|pixel| u32::from(pixel[axis]) + 1).max().unwrap_or(0));
        let size = archive.about().map(|about| about.size).or(size).unwrap_or(reach);
        let pixels = snapshot.position.progress.pixels;
        anyhow::ensure!(
            u64::from(size[0]) * u64::from(size[1]) == u64::from(pixels),
            "it has {pixels} pixels. Give their --size"
        );
        Sum::of_film(size, buffer("film"), buffer("film_alpha"))?.picture().context("it holds no samples")
    };
    develop().map_err(|cause| anyhow!("Cannot make a picture of {path:?}: {cause}."))
}
