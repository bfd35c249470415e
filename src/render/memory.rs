//! Keeps account of a device's buffers, so that running out is a message rather than a crash.

use anyhow::Result;
use bytemuck::Pod;
use bytesize::ByteSize;

use crate::abi::Buffer;
use crate::device::{Device, Limits};
use crate::scene::TooLarge;

/// A known pattern behind what kernels may write, which shows when they write further.
const GUARD: [u8; 4096] = [0xa5; 4096];

fn out_of_memory(needed: u64, available: u64, place: &str) -> TooLarge {
    let [needs, has] = [needed, available].map(ByteSize);
    let way_out = "Lower the size, or use a smaller scene or another device.";
    TooLarge {
        needed,
        available,
        message: format!("This render needs {needs} {place}, and the device has {has}. {way_out}"),
    }
}

pub struct Memory {
    pub device: Box<dyn Device>,
    pub limits: Limits,
    sizes: [usize; Buffer::COUNT],
    /// In a debug build: where the guard behind each buffer starts, if it has one.
    guards: Option<[Option<usize>; Buffer::COUNT]>,
}

impl Memory {
    pub fn new(device: Box<dyn Device>) -> Self {
        Self { limits: device.limits(), device, sizes: [0; Buffer::COUNT], guards: None }
    }

    /// Makes room for at least `bytes`. The contents are lost if the buffer has to grow.
    pub fn reserve(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        let room = bytes + self.guards.map_or(0, |_| GUARD.len());
        if room > self.sizes[buffer.slot()] {
            self.resize(buffer, room)?;
        }
        let Some(guards) = &mut self.guards else { return Ok(()) };
        guards[buffer.slot()] = Some(bytes);
        self.device.fill(buffer, GUARD[0], bytes..room)
    }

    /// Buffers get their guards when they are next reserved.
    pub fn use_guards(&mut self, is_on: bool) {
        self.guards = is_on.then(|| self.guards.unwrap_or([None; Buffer::COUNT]));
    }

    /// Each buffer whose guard has been written to, and how many bytes past its end. The guards are then mended.
    pub fn broken_guards(&mut self) -> Result<Vec<(Buffer, usize)>> {
        let (mut broken, mut seen) = (Vec::new(), GUARD);
        for (buffer, start) in Buffer::all().zip(self.guards.into_iter().flatten()) {
            let Some(start) = start else { continue };
            self.device.read(buffer, start, &mut seen)?;
            if let Some(last) = seen.iter().rposition(|&byte| byte != GUARD[0]) {
                broken.push((buffer, last + 1));
                self.device.fill(buffer, GUARD[0], start..start + GUARD.len())?;
            }
        }
        Ok(broken)
    }

    /// The same, but a buffer that grows is filled with zeros.
    pub fn reserve_zeroed(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        if bytes > self.sizes[buffer.slot()] { self.clear(buffer, bytes) } else { self.reserve(buffer, bytes) }
    }

    /// Makes room for `bytes`, and fills them with zeros.
    pub fn clear(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        self.reserve(buffer, bytes.max(1))?;
        self.device.fill(buffer, 0, 0..bytes.max(1))
    }

    /// The bytes in use if buffers had these sizes, or an error if that is too much. Asking for several at once tells their whole need.
    pub fn total_with(&self, changes: &[(Buffer, usize)]) -> Result<u64> {
        let mut sizes = self.sizes.map(|bytes| bytes as u64);
        changes.iter().for_each(|&(buffer, bytes)| sizes[buffer.slot()] = bytes as u64);
        let (total, largest) = (sizes.iter().sum(), sizes.into_iter().max().unwrap_or(0));
        for (needed, available, place) in
            [(total, self.limits.memory_bytes, "in all"), (largest, self.limits.largest_buffer_bytes, "in one buffer")]
        {
            anyhow::ensure!(needed <= available, out_of_memory(needed, available, place));
        }
        Ok(total)
    }

    /// The contents are lost unless the size stays.
    pub fn resize(&mut self, buffer: Buffer, bytes: usize) -> Result<()> {
        self.guards.iter_mut().for_each(|guards| guards[buffer.slot()] = None);
        // No driver takes an empty buffer.
        let bytes = bytes.max(16);
        if bytes == self.sizes[buffer.slot()] {
            return Ok(());
        }
        let needed = self.total_with(&[(buffer, bytes)])?;

        self.sizes[buffer.slot()] = 0;
        // Other programs can have taken what the device reported as free.
        self.device
            .allocate(buffer, bytes)
            .map_err(|cause| cause.context(out_of_memory(needed, needed - bytes as u64, "in all")))?;
        self.sizes[buffer.slot()] = bytes;
        Ok(())
    }

    /// Gives the memory of `buffers` back, before they are filled again with something else.
    pub fn release(&mut self, buffers: impl IntoIterator<Item = Buffer>) -> Result<()> {
        buffers.into_iter().try_for_each(|buffer| self.resize(buffer, 0))
    }

    /// The buffer becomes just large enough.
    pub fn upload<T: Pod>(&mut self, buffer: Buffer, items: &[T]) -> Result<()> {
        self.resize(buffer, size_of_val(items))?;
        self.write(buffer, 0, items)
    }

    /// From the item at `first` on. The buffer must be large enough.
    pub fn write<T: Pod>(&mut self, buffer: Buffer, first: usize, items: &[T]) -> Result<()> {
        if items.is_empty() {
            Ok(())
        } else {
            self.device.write(buffer, first * size_of::<T>(), bytemuck::cast_slice(items))
        }
    }

    pub fn download<T: Pod>(&mut self, buffer: Buffer, count: usize) -> Result<Vec<T>> {
        let mut items = bytemuck::zeroed_vec(count);
        if count > 0 {
            self.device.read(buffer, 0, bytemuck::cast_slice_mut(&mut items))?;
        }
        Ok(items)
    }
}
