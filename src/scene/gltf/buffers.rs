//! A glTF file's buffers. Each is read when something first needs it, so an unused one is never opened.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow};
use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, PAD_INDIFFERENT};

use crate::files;
use crate::scene::sources::Sources;

/// It is read when it is first needed.
type Lazy<'a> = (Option<String>, OnceLock<Result<Bytes<'a>, String>>);
type Bytes<'a> = Box<dyn AsRef<[u8]> + Send + Sync + 'a>;

pub struct Buffers<'a> {
    sources: &'a Sources<'a>,
    /// Each has its URI, and its bytes or the reason that there are none.
    entries: Vec<Lazy<'a>>,
}

impl<'a> Buffers<'a> {
    /// `chunk` is a GLB file's own data, which is its first buffer.
    pub fn new(declared: &mut [gltf::json::Buffer], mut chunk: Option<&'a [u8]>, sources: &'a Sources) -> Self {
        let entry = |buffer: &mut gltf::json::Buffer| match buffer.uri.take() {
            Some(uri) => (Some(uri), OnceLock::new()),
            None => (None, OnceLock::from(Ok(Box::new(chunk.take().unwrap_or_default()) as Bytes))),
        };
        Self { sources, entries: declared.iter_mut().map(entry).collect() }
    }

    pub fn push(&mut self, bytes: Vec<u8>) {
        self.entries.push((None, OnceLock::from(Ok(Box::new(bytes) as Bytes))));
    }

    pub fn get(&self, index: usize) -> Result<&[u8]> {
        let (uri, bytes) = self.entries.get(index).context("a buffer is missing. Export it again")?;
        let load = || self.load(uri.as_deref().unwrap_or_default()).map_err(|cause| format!("{cause:#}"));
        bytes.get_or_init(load).as_ref().map(|bytes| (**bytes).as_ref()).map_err(|cause| anyhow!("{cause}"))
    }

    pub fn slice(&self, index: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = self.get(index)?.get(offset..).and_then(|rest| rest.get(..length));
        bytes.context("its binary data is cut off. Copy or export it again")
    }

    fn load(&self, uri: &str) -> Result<Bytes<'a>> {
        let Some(place) = locate(self.sources, uri) else { return Ok(Box::new(embedded(uri)?.into_owned())) };
        let bytes = self.sources.read(&place)?;
        self.sources.mark_used(&place);
        Ok(Box::new(bytes))
    }
}

/// Nothing for a URI that holds its data itself.
pub fn locate(sources: &Sources, uri: &str) -> Option<PathBuf> {
    if uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:")) {
        return None;
    }
    let decoded = urlencoding::decode_binary(uri.trim_start_matches("file://").as_bytes());
    let place = sources.locate(Path::new(""), &files::spell_out(&decoded));
    // Some exporters leave a name such as `100%25.png` as it is.
    Some(Path::new(uri)).filter(|plain| !sources.has(&place) && sources.has(plain)).map(Path::to_owned).or(Some(place))
}

/// The contents of a data URI.
pub fn embedded(uri: &str) -> Result<Cow<'_, [u8]>> {
    const DAMAGED: &str = "its embedded data is damaged. Export it again";
    let (kind, data) = uri.split_once(',').context(DAMAGED)?;
    let data = urlencoding::decode_binary(data.as_bytes());
    if !kind.ends_with(";base64") {
        return Ok(data);
    }
    Ok(GeneralPurpose::new(&base64::alphabet::STANDARD, PAD_INDIFFERENT).decode(data).context(DAMAGED)?.into())
}
