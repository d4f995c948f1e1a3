//! An array whose element type is known only at run time. Its rows run along its last axis.

use anyhow::{Context, Result};
use bytemuck::Pod;
use memmap2::MmapMut;
use npyz::TimeUnits;
use rayon::prelude::*;
use upsweep::axis::{self, Layout};
use upsweep::dynamic::{self, AnyView, AnyViewMut};
use upsweep::{Device, Pitched, Stream};

use super::Dtype;

/// What the items stand for. Booleans are `u8`, and times are `i64` counts of their unit.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Boolean,
    Date(TimeUnits),
    Duration(TimeUnits),
}

impl Kind {
    pub fn is_time(self) -> bool {
        matches!(self, Self::Date(_) | Self::Duration(_))
    }
}

pub struct Array {
    dtype: Dtype,
    kind: Kind,
    /// A mapping, unlike a `Vec`, is aligned for every type, and costs nothing to zero.
    memory: MmapMut,
    /// It has at least one axis. Items are in row-major order.
    shape: Vec<usize>,
    /// Which items are missing, if any is. As they are read, those all have one value.
    missing: Option<Vec<bool>>,
}

impl Array {
    pub fn zeros(dtype: Dtype, length: usize) -> Result<Self> {
        let bytes = length.saturating_mul(dtype.size());
        let memory = MmapMut::map_anon(bytes).ok().with_context(|| {
            format!("not enough memory for {length} items of {dtype} ({} MiB)", bytes >> 20)
        })?;
        // Huge pages spare most page faults. A kernel without them refuses, harmlessly.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { dtype, kind: Kind::Number, memory, shape: vec![length], missing: None })
    }

    /// Zeros of this array's type and kind.
    pub fn zeros_like(&self, length: usize) -> Result<Self> {
        Ok(Self::zeros(self.dtype, length)?.with_kind(self.kind))
    }

    pub fn from_fn<T: Pod + Send>(
        dtype: Dtype,
        length: usize,
        item: impl Fn(usize) -> T + Sync,
    ) -> Result<Self> {
        let mut array = Self::zeros(dtype, length)?;
        array.items_mut().par_iter_mut().enumerate().for_each(|(index, to)| *to = item(index));
        Ok(array)
    }

    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub fn with_shape(self, shape: impl Into<Vec<usize>>) -> Self {
        Self { shape: shape.into(), ..self }
    }

    pub fn with_missing(self, missing: Vec<bool>) -> Self {
        Self { missing: missing.contains(&true).then_some(missing), ..self }
    }

    pub fn dtype(&self) -> Dtype {
        self.dtype
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn len(&self) -> usize {
        self.memory.len() / self.dtype.size()
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn missing(&self) -> Option<&[bool]> {
        self.missing.as_deref()
    }

    pub fn count_missing(&self) -> usize {
        self.missing().unwrap_or_default().iter().filter(|&&is| is).count()
    }

    pub fn is_missing(&self, index: usize) -> bool {
        self.missing().is_some_and(|missing| missing[index])
    }

    /// The length of a row.
    pub fn width(&self) -> usize {
        self.shape[self.shape.len() - 1]
    }

    /// The shape without its last axis.
    pub fn outer_shape(&self) -> &[usize] {
        &self.shape[..self.shape.len() - 1]
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.outer_shape().iter().product()
    }

    /// The rows for the library, unless the array has one axis.
    pub fn rows(&self) -> Result<Option<Pitched>> {
        let rows = (self.shape.len() > 1).then(|| Pitched::dense(self.width(), self.height()));
        Ok(rows.transpose()?)
    }

    /// The memory as items of `T`, which need only divide the element's size.
    pub fn items<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.memory)
    }

    pub fn items_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.memory)
    }

    pub fn view(&self) -> AnyView<'_> {
        AnyView::from_bytes(&*self.memory, self.dtype.element()).expect("a mapping is aligned")
    }

    pub fn view_mut(&mut self) -> AnyViewMut<'_> {
        AnyViewMut::from_bytes(&mut *self.memory, self.dtype.element())
            .expect("a mapping is aligned")
    }

    /// Converts each item as `as` does, into a plain number unless the type stays.
    pub fn cast(self, dtype: Dtype) -> Result<Self> {
        if dtype == self.dtype {
            return Ok(self);
        }
        let mut cast = Self::zeros(dtype, self.len())?;
        dynamic::cast(&Device::cpu().stream()?, self.view(), cast.view_mut(), Default::default())?;
        Ok(Self { shape: self.shape, missing: self.missing, ..cast })
    }

    /// Gives each missing item the value of `filler`, an array of one.
    pub fn fill_missing(&mut self, filler: &Self) {
        let Some(missing) = &self.missing else { return };
        let items = self.memory.par_chunks_exact_mut(self.dtype.size()).zip(missing);
        items.filter(|&(_, &is)| is).for_each(|(item, _)| item.copy_from_slice(filler.items()));
    }

    /// A byte for each item, which is zero if the item is.
    pub fn into_flags(self) -> Result<Self> {
        let size = self.dtype.size();
        if size == 1 {
            return Ok(self);
        }
        let sign = if self.dtype.is_float() { 0x80 } else { 0 };
        let flags = Self::from_fn(Dtype::U8, self.len(), |index| {
            let (low, high) = self.memory[index * size..][..size].split_at(size - 1);
            low.iter().fold(high[0] & !sign, |any, byte| any | byte)
        })?;
        Ok(Self { shape: self.shape, missing: self.missing, ..flags })
    }

    /// The items at `positions`, which has as many rows and counts from the start of each.
    pub fn take(&self, positions: &Self) -> Result<Self> {
        let (within_rows, taken_width) = (positions.items::<u64>(), positions.width());
        let from_start = |at: usize| within_rows[at] + (at / taken_width * self.width()) as u64;
        let moved =
            (self.height() > 1).then(|| Self::from_fn(Dtype::U64, positions.len(), from_start));
        let moved = moved.transpose()?;
        let indices = moved.as_ref().map_or(within_rows, Self::items);

        let mut taken = self.zeros_like(indices.len())?.with_shape(positions.shape());
        let (stream, options) = (Device::cpu().stream()?, Default::default());
        dynamic::gather(&stream, self.view(), AnyView::new(indices), taken.view_mut(), options)?;
        let Some(missing) = self.missing() else { return Ok(taken) };
        Ok(taken.with_missing(indices.par_iter().map(|&index| missing[index as usize]).collect()))
    }

    /// The first `count` items of an array of one row, of which none is missing.
    pub fn first(&self, count: usize) -> Result<Self> {
        let mut first = self.zeros_like(count)?;
        first.memory.copy_from_slice(&self.memory[..count * self.dtype.size()]);
        Ok(first)
    }

    /// Its items and then those of `later`, in one row.
    pub fn join(&self, later: &Self) -> Result<Self> {
        let mut joined = self.zeros_like(self.len() + later.len())?;
        let (front, back) = joined.memory.split_at_mut(self.memory.len());
        front.copy_from_slice(&self.memory);
        back.copy_from_slice(&later.memory);
        let missing = [self, later].map(|part| (0..part.len()).map(|index| part.is_missing(index)));
        Ok(joined.with_missing(missing.into_iter().flatten().collect()))
    }

    /// The items whose flags are not zero, in one row.
    pub fn compact(&self, stream: &Stream, flags: &[u8]) -> Result<Self> {
        let mut kept = self.zeros_like(flags.par_iter().filter(|&&flag| flag != 0).count())?;
        let (count, options) = (&mut [0u64], Default::default());
        let (flag_view, count) = (AnyView::new(flags), AnyViewMut::new(count));
        dynamic::compact(stream, self.view(), flag_view, kept.view_mut(), count, options)?;
        let Some(missing) = self.missing() else { return Ok(kept) };
        let pairs = missing.iter().zip(flags);
        Ok(kept.with_missing(pairs.filter(|&(_, &flag)| flag != 0).map(|(&is, _)| is).collect()))
    }

    /// Moves the axes from `split` on in front of those from `first` up to there.
    pub fn rotate_axes(mut self, first: usize, split: usize) -> Result<Self> {
        let height = self.shape[first..split].iter().product();
        let width = self.shape[split..].iter().product();
        self.shape[first..].rotate_left(split - first);
        if self.len() == 0 || height == 1 || width == 1 {
            return Ok(self);
        }
        let (stream, shape) =
            (Device::cpu().stream()?, [self.len() / (height * width), width, height]);
        let (from, to) = (
            Layout::dense(&[shape[0], height, width])?.permuted(&[0, 2, 1])?,
            Layout::dense(&shape)?,
        );
        let mut moved = self.zeros_like(self.len())?;
        dynamic::copy_strided(&stream, (self.view(), &from), (moved.view_mut(), &to))?;
        if let Some(missing) = self.missing() {
            let mut flags = vec![0u8; missing.len()];
            axis::copy(&stream, (missing, &from), (&mut flags, &to))?;
            moved.missing = Some(flags.into_iter().map(|flag| flag != 0).collect());
        }
        Ok(moved.with_shape(self.shape))
    }
}
