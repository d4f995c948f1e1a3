//! Arrays: as C describes them, and as the views that the algorithms take.

use std::ffi::c_void;
use std::slice;

use bytemuck::Pod;
use upsweep::dynamic::{AnyView, AnyViewMut, ItemType};
use upsweep::{Buffer, Stream, View, ViewMut};

use crate::handle;
use crate::objects::upsweep_buffer;
use crate::status::*;
use crate::types::{item_type, upsweep_type};

/// Where an array lies.
pub type upsweep_place = u32;
/// In ordinary host memory. A GPU works on a copy, and the call waits until that is written back.
pub const UPSWEEP_HOST: upsweep_place = 0;
/// In the caller's memory that the stream's GPU reaches: device, managed or pinned. Its use is
/// ordered by the stream alone, and it must stay valid until the work, or the graph, is done.
pub const UPSWEEP_DEVICE: upsweep_place = 1;
/// In an `upsweep_buffer`. The range is checked, and calls on any streams wait for each other.
pub const UPSWEEP_BUFFER: upsweep_place = 2;
/// Nowhere: see `upsweep_fused_array`.
pub const UPSWEEP_FUSED: upsweep_place = 3;

/// Typed items in memory. It owns nothing, and a call does not keep the struct.
///
/// The first item must lie at a multiple of the greatest power of two, up to 16, that divides an
/// item's size. An array that a call writes may not overlap another of that call.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub struct upsweep_array {
    /// An address, or the `upsweep_buffer*` or `upsweep_fused*`.
    pub(crate) base: *const c_void,
    /// The number of items between `base` and the array.
    pub(crate) first: usize,
    /// The number of items.
    pub(crate) len: usize,
    /// Their type.
    pub(crate) r#type: upsweep_type,
    /// What `base` is.
    pub(crate) place: upsweep_place,
}

/// An array in host memory.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_host_array(
    items: *const c_void,
    r#type: upsweep_type,
    len: usize,
) -> upsweep_array {
    upsweep_array { base: items, first: 0, len, r#type, place: UPSWEEP_HOST }
}

/// An array in the caller's GPU memory, such as that of `cudaMalloc`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_device_array(
    items: *const c_void,
    r#type: upsweep_type,
    len: usize,
) -> upsweep_array {
    upsweep_array { base: items, first: 0, len, r#type, place: UPSWEEP_DEVICE }
}

/// `len` items of a buffer, from item number `first` on.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_buffer_array(
    buffer: *const upsweep_buffer,
    r#type: upsweep_type,
    first: usize,
    len: usize,
) -> upsweep_array {
    upsweep_array { base: buffer.cast(), first, len, r#type, place: UPSWEEP_BUFFER }
}

enum Memory {
    Host(*mut u8),
    Buffer(Buffer<u8>),
}

/// An argument that has been checked, for the length of one call. `Call` makes them, and sees to it
/// that one that is written overlaps no other.
pub(crate) struct Array {
    name: &'static str,
    pub(crate) item: ItemType,
    pub(crate) len: usize,
    memory: Memory,
}

impl Array {
    /// Without a stream, the caller's device memory is refused.
    pub(crate) fn new(
        name: &'static str,
        given: &upsweep_array,
        stream: Option<&Stream>,
    ) -> Result<Self> {
        let &upsweep_array { base, first, len, place, .. } = given;
        if place == UPSWEEP_FUSED {
            return Err(Failure::invalid(name, "cannot be an expression here; evaluate it first"));
        }
        let item = item_type(name, given.r#type)?;
        let (size, alignment) = (item.size(), item.alignment());
        let end = first.checked_add(len).and_then(|end| end.checked_mul(size));
        let bytes = end.filter(|&end| end <= isize::MAX as usize).map(|end| first * size..end);
        let out_of_range = |within: &str| {
            let message =
                format!("{name}, {len} items from {first} on, does not lie within {within}");
            Failure::new(UPSWEEP_ERROR_OUT_OF_RANGE, message)
        };
        let bytes = bytes.ok_or_else(|| out_of_range("memory"))?;
        let start = base.cast::<u8>().wrapping_add(bytes.start).cast_mut();

        let memory = match (place, stream) {
            (UPSWEEP_BUFFER, _) => {
                let buffer = &handle::get(base.cast::<upsweep_buffer>())?.0;
                let within = |_| out_of_range(&format!("its buffer's {}", buffer.len() / size));
                // SAFETY: a handle's buffer is the caller's to write.
                let part = unsafe { buffer.slice(bytes).map_err(within)?.alias() };
                Memory::Buffer(part.expect("it is part of a buffer"))
            }
            (UPSWEEP_HOST | UPSWEEP_DEVICE, _) if len == 0 => {
                Memory::Host(std::ptr::without_provenance_mut(alignment))
            }
            (UPSWEEP_HOST | UPSWEEP_DEVICE, _) if base.is_null() => {
                return Err(Failure::invalid(name, "has a null address"));
            }
            (UPSWEEP_HOST, _) => Memory::Host(start),
            (UPSWEEP_DEVICE, Some(stream)) if stream.device().cuda_ordinal().is_some() => {
                let address = start.expose_provenance() as u64;
                // SAFETY: the rules of `UPSWEEP_DEVICE`.
                Memory::Buffer(unsafe { stream.buffer_from_raw(address, bytes.len()) }?)
            }
            (UPSWEEP_DEVICE, Some(_)) => {
                let message = format!("{name} is a GPU's memory, but is used on cpu");
                return Err(Failure::new(UPSWEEP_ERROR_WRONG_DEVICE, message));
            }
            (UPSWEEP_DEVICE, None) => {
                return Err(Failure::invalid(name, "must be in a buffer; wrap the memory in one"));
            }
            _ => return Err(Failure::invalid(name, format!("has the unknown place {place}"))),
        };
        let array = Self { name, item, len, memory };
        if len > 0 && !array.addresses().start.is_multiple_of(alignment) {
            let problem = format!("does not start at a multiple of {alignment} bytes");
            return Err(Failure::invalid(name, problem));
        }
        Ok(array)
    }

    /// The host and the GPUs share one space of addresses.
    pub(crate) fn addresses(&self) -> std::ops::Range<usize> {
        let start = match &self.memory {
            Memory::Host(start) => start.addr(),
            Memory::Buffer(buffer) => buffer.raw_address() as usize,
        };
        start..start.saturating_add(self.len * self.item.size())
    }

    pub(crate) fn bytes(&self) -> View<'_, u8> {
        match &self.memory {
            Memory::Host(start) => {
                // SAFETY: the caller of the C function lends these bytes, and nothing writes them.
                unsafe { slice::from_raw_parts(*start, self.addresses().len()) }.into()
            }
            Memory::Buffer(buffer) => buffer.into(),
        }
    }

    pub(crate) fn bytes_mut(&mut self) -> ViewMut<'_, u8> {
        let len = self.addresses().len();
        match &mut self.memory {
            // SAFETY: the caller of the C function lends these bytes, and no other array has them.
            Memory::Host(start) => unsafe { slice::from_raw_parts_mut(*start, len) }.into(),
            Memory::Buffer(buffer) => buffer.into(),
        }
    }

    pub(crate) fn view(&self) -> AnyView<'_> {
        AnyView::from_bytes(self.bytes(), self.item).expect("its items are whole and aligned")
    }

    pub(crate) fn view_mut(&mut self) -> AnyViewMut<'_> {
        let item = self.item;
        AnyViewMut::from_bytes(self.bytes_mut(), item).expect("its items are whole and aligned")
    }

    /// The items as a buffer: their own, or a copy.
    pub(crate) fn into_buffer<T: Pod>(self, stream: &Stream) -> Result<Buffer<T>> {
        match self.memory {
            Memory::Host(_) => Ok(stream.upload(&self.bytes().cast::<T>()?.read()?)?),
            Memory::Buffer(buffer) => Ok(buffer.cast()?),
        }
    }

    /// Refuses any type but that of `other`, for a call that takes only their bytes.
    pub(crate) fn like(self, other: &Self) -> Result<Self> {
        if self.item != other.item {
            return Err(self.must_be(&format!("{}, like {}", other.item, other.name)));
        }
        Ok(self)
    }

    /// Refuses any type but one of so many bytes.
    pub(crate) fn of_size(self, bytes: usize) -> Result<Self> {
        if self.item.size() != bytes {
            return Err(self.must_be(&format!("of {} bits", 8 * bytes)));
        }
        Ok(self)
    }

    #[cold]
    pub(crate) fn must_be(&self, wanted: &str) -> Failure {
        Failure::invalid(self.name, format!("has type {}, but that must be {wanted}", self.item))
    }
}

/// An input, and the output that it is moved or combined into.
pub(crate) struct Pair(pub Array, pub Array);

impl Pair {
    pub(crate) fn views(&mut self) -> (AnyView<'_>, AnyViewMut<'_>) {
        (self.0.view(), self.1.view_mut())
    }
}
