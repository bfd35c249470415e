//! Runs what the kernels declare: it sizes and clears their buffers, launches their passes, and reads their views.

use std::ops::Range;

use anyhow::Result;
use glam::Vec3;

use super::{Bytes, Job, Stage};
use crate::abi::{Buffer, Kernel, Layout, View};
use crate::scene::TooLarge;
use crate::settings::{BufferDeclaration, Cleared, Declared, FeatureSet, Moment, Per};

impl Stage {
    /// Asks the kernels for their sizes, which may depend on the settings and the scene.
    pub(super) fn describe_layout(&mut self) -> Result<()> {
        self.memory.clear(Buffer::Output, size_of::<Layout>())?;
        self.layout = self.fetch(Kernel::DESCRIBE_LAYOUT, 0, 0..1)?[0];
        // A negative count arrives as a huge one, and clearing that much would look like a hang.
        let is_too_long = |(_, count): &(_, u32)| count.cast_signed() < 0;
        if let Some((buffer, count)) = self.pipeline.buffers.iter().zip(self.layout.counts).find(is_too_long) {
            let Declared { file, line, name, .. } = buffer;
            let message = format!(
                "{file}:{line}: the count of {name} is {}. It must be from 0 to {}.",
                count.cast_signed(),
                i32::MAX
            );
            return Err(TooLarge { needed: count.into(), available: i32::MAX as u64, message }.into());
        }
        Ok(())
    }

    /// Those that are switched on, built, and needed by the scene.
    pub(super) fn features_on(&self) -> FeatureSet {
        let [low, high] = self.layout.features_on.map(FeatureSet::from);
        high << 32 | low
    }

    /// All that the probes need of a job. A render also needs [`Self::clear_film`].
    pub fn prepare(&mut self, job: &Job) -> Result<()> {
        self.set_job(job);
        if self.stale == Cleared::Scene {
            self.memory.upload(Buffer::MaterialParameters, &self.parameters.table(&self.pipeline))?;
        }
        self.describe_layout()?;
        let wanted = Some((self.features, self.layout));
        if self.filled_for.take() != wanted {
            self.clear_buffers(|buffer| buffer.cleared == Cleared::Build)?;
            self.run_passes(Moment::Build)?;
        }
        self.filled_for = wanted;
        Ok(())
    }

    /// Also clears what has been learned of the scene, unless only the camera has changed.
    pub(super) fn clear_film(&mut self) -> Result<()> {
        let from = self.stale;
        self.clear_buffers(|buffer| buffer.cleared >= from)?;
        if from == Cleared::Scene {
            self.run_passes(Moment::Scene)?;
        }
        self.stale = Cleared::Film;
        self.run_passes(Moment::Film)
    }

    /// The buffers that are in use and wanted, with their sizes in bytes if a launch has that many `samples`.
    fn sizes(&self, samples: u32, is_wanted: impl Fn(&Declared<BufferDeclaration>) -> bool) -> Vec<(Buffer, usize)> {
        let size =
            |index: usize| self.elements(index, samples).saturating_mul(self.layout.element_bytes[index] as usize);
        let wanted = self.pipeline.buffers.iter().enumerate().filter(|(_, buffer)| is_wanted(buffer));
        wanted.map(|(index, _)| (Buffer::Declared(index), size(index))).collect()
    }

    fn elements(&self, buffer: usize, samples: u32) -> usize {
        let owners = match self.pipeline.buffers[buffer].is.per {
            Per::Pixel => self.params.width * self.params.height,
            Per::Sample => samples,
            Per::Render => 1,
        };
        owners as usize * self.layout.counts[buffer] as usize
    }

    /// The records of samples are left to [`Self::reserve_records`]. A buffer that is not in use gives its memory back.
    fn clear_buffers(&mut self, is_wanted: impl Fn(&BufferDeclaration) -> bool) -> Result<()> {
        let sizes = self.sizes(0, |buffer| buffer.is.per != Per::Sample && is_wanted(&buffer.is));
        self.memory.total_with(&sizes)?;
        sizes.into_iter().try_for_each(|(buffer, bytes)| match bytes {
            0 => self.memory.release([buffer]),
            _ => self.memory.clear(buffer, bytes),
        })
    }

    /// Makes room for a launch of this many samples, and clears what each launch starts without.
    pub(super) fn reserve_records(&mut self, samples: u32) -> Result<()> {
        for is_cleared in [false, true] {
            let is_wanted = |buffer: &Declared<BufferDeclaration>| match buffer.is.per {
                Per::Sample => (buffer.is.cleared != Cleared::Never) == is_cleared,
                _ => is_cleared && buffer.is.cleared == Cleared::Launch,
            };
            for (buffer, bytes) in self.sizes(samples, is_wanted).into_iter().filter(|&(_, bytes)| bytes > 0) {
                if is_cleared { self.memory.clear(buffer, bytes) } else { self.memory.reserve(buffer, bytes) }?;
            }
        }
        Ok(())
    }

    /// The bytes of the largest record that a sample leaves.
    pub(super) fn largest_record(&self) -> usize {
        self.sizes(1, |buffer| buffer.is.per == Per::Sample).into_iter().map(|(_, bytes)| bytes).max().unwrap_or(0)
    }

    /// The buffers that a checkpoint holds, with their sizes.
    pub(super) fn checkpointed(&self) -> Vec<(Buffer, usize)> {
        let list = (Buffer::PixelList, (self.params.width * self.params.height) as usize * size_of::<u32>());
        let features = self.features_on();
        let declared = self.sizes(0, |buffer| buffer.is.is_checkpointed() && buffer.is_in(features));
        declared.into_iter().chain([list]).collect()
    }

    /// Runs `launches`, and then takes back what they wrote into any feature's buffers that last.
    pub(super) fn without_a_trace<T>(&mut self, launches: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let lasting = self.sizes(0, |buffer| buffer.feature.is_some() && buffer.is.lasts());
        let before = self.download_all(&lasting)?;
        let outcome = launches(self)?;
        lasting.iter().zip(before).try_for_each(|(&(buffer, _), bytes)| self.memory.write(buffer, 0, &bytes.0))?;
        Ok(outcome)
    }

    pub(super) fn download_all(&mut self, buffers: &[(Buffer, usize)]) -> Result<Vec<Bytes>> {
        buffers.iter().map(|&(buffer, bytes)| self.memory.download(buffer, bytes).map(Bytes)).collect()
    }

    pub(super) fn has_passes(&self, when: Moment) -> bool {
        self.pipeline.passes.iter().any(|pass| pass.is.when == when && pass.is_in(self.features_on()))
    }

    /// The core's come first, and each file's in the order of their declarations.
    pub(super) fn run_passes(&mut self, when: Moment) -> Result<()> {
        let (pipeline, features) = (self.pipeline.clone(), self.features_on());
        for pass in pipeline.passes.iter().filter(|pass| pass.is.when == when && pass.is_in(features)) {
            let samples = self.params.launch_pixels * self.params.launch_samples;
            self.params.items = match (&*pass.is.over, pipeline.buffers.iter().position(|one| one.name == pass.is.over))
            {
                (_, Some(buffer)) => self.elements(buffer, samples).try_into()?,
                ("pixels", _) => self.params.width * self.params.height,
                ("launch_pixels", _) => self.params.launch_pixels,
                ("launch_samples", _) => samples,
                _ => 1,
            };
            self.launch(pass.kernel(), self.params.items)?;
        }
        Ok(())
    }

    /// For the pixels with these indices.
    pub(super) fn read_view(&mut self, view: View, pixels: Range<u32>) -> Result<Vec<Vec3>> {
        self.fetch(Kernel::READ_VIEW, self.pipeline.view_number(view)?, pixels)
    }

    /// Those that a user can choose.
    pub fn views(&self) -> Vec<View> {
        self.pipeline.shown_views(self.features_on()).map(|view| view.view()).collect()
    }
}
