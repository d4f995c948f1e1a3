//! An array in host memory whose element type is known only at run time.

use std::fmt;

use anyhow::{Context, Result};
use bytemuck::Pod;
use clap::ValueEnum;
use memmap2::MmapMut;
use rayon::prelude::*;
use upsweep::dynamic::{self, AnyView, AnyViewMut};
use upsweep::{Device, Element, ElementType, Pitched};

/// An element type, under Rust's name and NumPy's.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Dtype {
    #[value(alias = "int8")]
    I8,
    #[value(alias = "uint8")]
    U8,
    #[value(alias = "int16")]
    I16,
    #[value(alias = "uint16")]
    U16,
    #[value(alias = "int32")]
    I32,
    #[value(alias = "uint32")]
    U32,
    #[value(alias = "int64")]
    I64,
    #[value(alias = "uint64")]
    U64,
    #[value(alias = "float16")]
    F16,
    #[value(alias = "bfloat16")]
    Bf16,
    #[value(alias = "float32")]
    F32,
    #[value(alias = "float64")]
    F64,
}

/// Evaluates `$body` with `$T` as the Rust type of a [`Dtype`], for the command's own loops.
macro_rules! with_type {
    ($dtype:expr, $T:ident => $body:expr) => {
        with_type!($dtype, $T => $body; I8 i8, U8 u8, I16 i16, U16 u16, I32 i32, U32 u32, I64 i64,
            U64 u64, F32 f32, F64 f64, F16 half::f16, Bf16 half::bf16)
    };
    ($dtype:expr, $T:ident => $body:expr; $($variant:ident $type:ty),*) => {
        match $dtype {
            $($crate::array::Dtype::$variant => {
                type $T = $type;
                $body
            })*
        }
    };
}
pub(crate) use with_type;

impl Dtype {
    pub fn element(self) -> ElementType {
        with_type!(self, T => T::TYPE)
    }

    /// The bytes of one item.
    pub fn size(self) -> usize {
        self.element().size()
    }

    pub fn fits_i64(self) -> bool {
        !matches!(self, Self::U64 | Self::F16 | Self::Bf16 | Self::F32 | Self::F64)
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.to_possible_value().expect("no variant is hidden").get_name())
    }
}

pub struct Array {
    dtype: Dtype,
    /// A mapping, unlike a `Vec`, is aligned for every type, and costs nothing to zero.
    memory: MmapMut,
    /// The height and width of a 2-D array, whose items are in row-major order.
    rows: Option<[usize; 2]>,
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
        Ok(Self { dtype, memory, rows: None })
    }

    pub fn dtype(&self) -> Dtype {
        self.dtype
    }

    pub fn len(&self) -> usize {
        self.memory.len() / self.dtype.size()
    }

    pub fn rows(&self) -> Option<[usize; 2]> {
        self.rows
    }

    pub fn with_rows(self, rows: Option<[usize; 2]>) -> Self {
        Self { rows, ..self }
    }

    /// The rows of a 2-D array, for the library.
    pub fn pitched(&self) -> Result<Option<Pitched>> {
        Ok(self.rows.map(|[height, width]| Pitched::dense(width, height)).transpose()?)
    }

    pub fn shape(&self) -> Vec<usize> {
        self.rows.map_or_else(|| vec![self.len()], Vec::from)
    }

    /// Reorders a 2-D array whose items were read in column-major order.
    pub fn columns_to_rows(self) -> Result<Self> {
        // Rows that are filled together share the cache lines that they read.
        const BAND_ROWS: usize = 16;
        let Some([height, width]) = self.rows.filter(|_| self.len() > 0) else { return Ok(self) };
        let mut by_rows = Self::zeros(self.dtype, self.len())?.with_rows(self.rows);
        with_type!(self.dtype, T => {
            let columns = self.items::<[u8; size_of::<T>()]>();
            let bands = by_rows.items_mut().par_chunks_mut(BAND_ROWS * width).enumerate();
            bands.for_each(|(band, rows)| {
                for (index, column) in columns.chunks_exact(height).enumerate() {
                    let places = rows[index..].iter_mut().step_by(width);
                    places.zip(&column[band * BAND_ROWS..]).for_each(|(to, from)| *to = *from);
                }
            });
        });
        Ok(by_rows)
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

    pub fn swap_bytes(&mut self) {
        with_type!(self.dtype, T => {
            let items = self.items_mut::<[u8; size_of::<T>()]>();
            items.par_iter_mut().for_each(|item| item.reverse());
        });
    }

    /// Converts each item as `as` does.
    pub fn cast(self, dtype: Dtype) -> Result<Self> {
        if dtype == self.dtype {
            return Ok(self);
        }
        let mut cast = Self::zeros(dtype, self.len())?.with_rows(self.rows);
        dynamic::cast(&Device::cpu().stream()?, self.view(), cast.view_mut(), Default::default())?;
        Ok(cast)
    }

    /// A byte for each item, which is zero if the item is.
    pub fn into_flags(self) -> Result<Self> {
        if self.dtype.size() == 1 {
            return Ok(self);
        }
        let mut flags = Self::zeros(Dtype::U8, self.len())?.with_rows(self.rows);
        with_type!(self.dtype, T => {
            let pairs = flags.items_mut::<u8>().par_iter_mut().zip(self.items::<T>());
            pairs.for_each(|(flag, &item)| *flag = (item != T::default()).into());
        });
        Ok(flags)
    }
}
