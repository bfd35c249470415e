//! Keeps account of a device's buffers, so that running out is a message rather than a crash.

use anyhow::Result;
use bytemuck::Pod;
use bytesize::ByteSize;

use crate::abi::Buffer;
use crate::device::{Device, Limits};

#[derive(Debug, thiserror::Error)]
#[error("This render needs {} {place}, and the device has {}. Lower the size, or use a smaller scene or another device.", ByteSize(*needed), ByteSize(*available))]
pub struct OutOfMemory {
    pub needed: u64,
    pub available: u64,
    place: &'static str,
}

pub struct Memory {
    pub device: Box<dyn Device>,
    pub limits: Limits,
    sizes: [usize; Buffer::COUNT],
}

impl Memory {
    pub fn new(device: Box<dyn Device>) -> Self {
        Self { limits: device.limits(), device, sizes: [0; Buffer::COUNT] }
    }

    /// Makes room for at least `bytes`. The contents are lost if the buffer has to grow.
    pub fn reserve(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        if bytes > self.sizes[buffer as usize] { self.resize(buffer, bytes) } else { Ok(()) }
    }

    /// The same, but a buffer that grows is filled with zeros.
    pub fn reserve_zeroed(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        if bytes > self.sizes[buffer as usize] { self.clear(buffer, bytes) } else { Ok(()) }
    }

    /// Makes room for `bytes`, and fills them with zeros.
    pub fn clear(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        self.reserve(buffer, bytes.max(1))?;
        self.device.fill(buffer, 0, bytes.max(1))
    }

    /// The contents are lost unless the size stays.
    pub fn resize(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        // No driver takes an empty buffer.
        let bytes = bytes.max(16);
        if bytes == self.sizes[buffer as usize] {
            return Ok(());
        }
        let others = (self.sizes.iter().sum::<usize>() - self.sizes[buffer as usize]) as u64;
        let (needed, Limits { memory_bytes, largest_buffer_bytes, .. }) = (others + bytes as u64, &self.limits);
        anyhow::ensure!(needed <= *memory_bytes, OutOfMemory { needed, available: *memory_bytes, place: "in all" });
        anyhow::ensure!(
            bytes as u64 <= *largest_buffer_bytes,
            OutOfMemory { needed: bytes as u64, available: *largest_buffer_bytes, place: "in one buffer" }
        );

        self.sizes[buffer as usize] = 0;
        // Other programs can have taken what the device reported as free.
        self.device
            .allocate(buffer, bytes)
            .map_err(|cause| cause.context(OutOfMemory { needed, available: others, place: "in all" }))?;
        self.sizes[buffer as usize] = bytes;
        Ok(())
    }

    /// Gives the memory of `buffers` back, before they are filled again with something else.
    pub fn release(&mut self, buffers: impl IntoIterator<Item = Buffer>) -> Result<()> {
        buffers.into_iter().try_for_each(|buffer| self.resize(buffer, 0))
    }

    /// The buffer becomes just large enough.
    pub fn upload<T: Pod>(&mut self, buffer: Buffer, items: &[T]) -> Result<()> {
        self.resize(buffer, size_of_val(items))?;
        if items.is_empty() { Ok(()) } else { self.device.write(buffer, bytemuck::cast_slice(items)) }
    }

    pub fn download<T: Pod>(&mut self, buffer: Buffer, count: usize) -> Result<Vec<T>> {
        let mut items = bytemuck::zeroed_vec(count);
        if count > 0 {
            self.device.read(buffer, bytemuck::cast_slice_mut(&mut items))?;
        }
        Ok(items)
    }
}
