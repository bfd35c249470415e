//! A pack: one ZIP file with a preset, every file that it needs, and any edited kernels.

mod contents;

pub use contents::Contents;

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use bytesize::ByteSize;
use zip::ZipArchive;

use crate::files::{self, Folders};
use crate::scene::CONFINED_FOLDER;
use crate::settings::Preset;
use crate::source::{KernelTree, Overlay};

pub const EXTENSION: &str = "kspack";
const PRESET: &str = "preset.toml";
const KERNELS: &str = "kernels";
const MAX_ENTRIES: usize = 100_000;
const MAX_UNPACKED_BYTES: u64 = 32 << 30;
const MAX_KERNEL_BYTES: u64 = 64 << 20;

pub fn is_pack(path: &Path) -> bool {
    files::extension_of(path) == EXTENSION
}

/// Where packs are unpacked.
pub fn home(folders: &Folders) -> PathBuf {
    folders.config.join("packs")
}

pub struct Unpacked {
    pub preset: Preset,
    /// They are code. They stay in memory until someone agrees to them.
    kernels: Option<KernelTree>,
    folder: PathBuf,
}

impl Unpacked {
    /// Into a folder of its own among the user's, which is named after its contents.
    pub fn open(path: &Path, folders: &Folders) -> Result<Self> {
        Self::unpack(path, &home(folders)).map_err(|cause| anyhow!("Cannot open the pack {path:?}: {cause:#}."))
    }

    fn unpack(path: &Path, home: &Path) -> Result<Self> {
        let file = files::open(path)?;
        let mut zip = ZipArchive::new(&file)
            .map_err(|cause| anyhow!("it is damaged or cut off ({cause}). Copy or pack it again"))?;
        let size = (0..zip.len().min(MAX_ENTRIES))
            .try_fold(0, |sum: u64, index| zip.by_index_raw(index).map(|entry| sum.saturating_add(entry.size())))?;
        ensure!(
            zip.len() <= MAX_ENTRIES && size <= MAX_UNPACKED_BYTES,
            "it holds {} files of {}, and the limits are {MAX_ENTRIES} and {}. Send the scene by itself",
            zip.len(),
            ByteSize(size),
            ByteSize(MAX_UNPACKED_BYTES)
        );

        fs_err::create_dir_all(home)?;
        let (staging, mut kernels, mut kernel_bytes) = (tempfile::tempdir_in(home)?, Vec::new(), 0);
        for index in 0..zip.len() {
            let entry = zip.by_index(index)?;
            let is_plain = |name: &PathBuf| name.components().all(|part| matches!(part, Component::Normal(_)));
            let name = entry
                .enclosed_name()
                .filter(is_plain)
                .context("one of its files would lie outside it. Pack it again")?;
            let (size, is_file) = (entry.size(), entry.is_file());
            let (mut contents, target) = (entry.take(size), staging.path().join(CONFINED_FOLDER).join(&name));
            let damaged =
                || format!("{name:?} cannot be unpacked. Copy the pack again, and check that the disk has room");
            if let (true, Ok(kernel)) = (is_file, name.strip_prefix(KERNELS)) {
                kernel_bytes += size;
                ensure!(
                    kernel_bytes <= MAX_KERNEL_BYTES,
                    "its kernels are larger than {}. Pack it again",
                    ByteSize(MAX_KERNEL_BYTES)
                );
                let mut bytes = Vec::new();
                contents.read_to_end(&mut bytes).with_context(damaged)?;
                kernels.push((kernel.to_owned(), bytes));
            } else if is_file {
                fs_err::create_dir_all(files::folder_of(&target))?;
                io::copy(&mut contents, &mut fs_err::File::create(&target)?).with_context(damaged)?;
            }
        }
        ensure!(staging.path().join(CONFINED_FOLDER).join(PRESET).is_file(), "it holds no {PRESET}. Pack it again");

        let folder = home.join(&files::hash(path)?.to_hex()[..24]);
        // It is there already if this pack has been opened before.
        fs_err::rename(staging.path(), &folder).or_else(|cause| if folder.is_dir() { Ok(()) } else { Err(cause) })?;
        let (mut preset, own) =
            (Preset::load(&folder.join(CONFINED_FOLDER).join(PRESET))?, dunce::canonicalize(&folder)?);
        ensure!(
            preset.paths_mut().iter().flatten().all(|asset| asset.starts_with(&own)),
            "its preset names a file outside it. Pack it again"
        );
        let kernels =
            Overlay::of_files(kernels.iter().map(|(name, bytes)| (name.as_path(), bytes.as_slice()))).rebased().tree();
        let are_edited = kernels != *KernelTree::shipped();
        Ok(Self { preset, kernels: are_edited.then_some(kernels), folder })
    }

    pub fn kernels(&self) -> Option<&KernelTree> {
        self.kernels.as_ref()
    }

    pub fn kernel_edits(&self) -> Option<String> {
        self.kernels.as_ref().map(edits_to_show)
    }

    /// Call this only once the user has agreed. Returns a folder that holds just what they were shown.
    pub fn accept_kernels(&self) -> Result<Option<PathBuf>> {
        let Some(kernels) = &self.kernels else { return Ok(None) };
        // An earlier copy may have been edited since.
        let is_fit =
            |folder: &PathBuf| !folder.exists() || KernelTree::read(folder).is_ok_and(|there| there == *kernels);
        let folder = (1..).map(|copy| self.folder.join(format!("{KERNELS}-{copy}"))).find(is_fit);
        folder.iter().filter(|folder| !folder.exists()).try_for_each(|folder| kernels.export(folder))?;
        Ok(folder)
    }
}

/// Against the shipped kernels. Characters that could hide or reorder code are spelt out.
pub fn edits_to_show(kernels: &KernelTree) -> String {
    let show = |letter: char| match letter {
        ' '..='~' | '\n' | '\t' => letter.to_string(),
        _ => letter.escape_unicode().to_string(),
    };
    kernels.whole_diff(&KernelTree::shipped()).chars().map(show).collect()
}
