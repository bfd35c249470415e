//! Serialises a vector of plain data as blocks of bytes: `#[serde(with = "crate::pod_bytes")]`.
//! They are small, so that a reader needs no second copy of the whole.

use std::fmt;

use bytemuck::Pod;
use serde::de::{DeserializeSeed, SeqAccess, Visitor};
use serde::{Deserializer, Serialize, Serializer};

const BLOCK_BYTES: usize = 1 << 18;

struct Block<'a>(&'a [u8]);

impl Serialize for Block<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

pub fn serialize<T: Pod, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(items.chunks(BLOCK_BYTES / size_of::<T>()).map(|block| Block(bytemuck::cast_slice(block))))
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let mut items = Vec::new();
    deserializer.deserialize_seq(Append(&mut items))?;
    Ok(items)
}

struct Append<'a, T>(&'a mut Vec<T>);

impl<'de, T: Pod> DeserializeSeed<'de> for Append<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_byte_buf(self)
    }
}

impl<'de, T: Pod> Visitor<'de> for Append<'_, T> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("blocks of bytes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut blocks: A) -> Result<(), A::Error> {
        while blocks.next_element_seed(Append(self.0))?.is_some() {}
        Ok(())
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<(), E> {
        self.0.extend(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>));
        Ok(())
    }
}
