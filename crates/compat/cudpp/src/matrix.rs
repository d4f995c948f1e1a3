//! Sparse matrices. One is made on the CPU, and moves to the device of its first product.

use bytemuck::Pod;
use upsweep::dynamic::{self, AnyBuffer, AnyMatrix, AnyView};
use upsweep::{ElementType, Stream, View};
use upsweep_compat::{Arrays, Failure, Handles, Result, Tied};

use crate::instance::Runner;
use crate::types::{Configuration, In, Out, algorithm};

pub static MATRICES: Handles<Matrix> = Handles::none();

pub struct Matrix {
    pub runner: Runner,
    pub state: State,
}

pub enum State {
    Unused(Rows),
    Bound(Tied<Product>),
}

/// A copy of the caller's arrays.
pub struct Rows {
    element: ElementType,
    width: usize,
    offsets: Vec<u64>,
    columns: Vec<u32>,
    values: Vec<u8>,
}

impl Rows {
    pub fn copy(
        arrays: &Arrays,
        config: Configuration,
        (entries, height): (usize, usize),
        [values, starts, columns]: [In; 3],
    ) -> Result<Self> {
        fn to_vec<T: Pod>(arrays: &Arrays, pointer: In, len: usize) -> Result<Vec<T>> {
            Ok(View::from(&arrays.input(pointer, len)?).to_vec()?)
        }
        if config.algorithm != algorithm::SPMVMULT || entries == 0 || height == 0 {
            return Err(Failure::Argument("a matrix needs CUDPP_SPMVMULT, rows and entries"));
        }
        let (starts, mut offsets) = (to_vec::<u32>(arrays, starts, height)?, Vec::new());
        offsets.try_reserve_exact(height + 1).or(Err(Failure::OutOfMemory))?;
        offsets.extend(starts.into_iter().map(u64::from).chain([entries as u64]));
        if offsets[0] != 0 || !offsets.is_sorted() {
            return Err(Failure::Argument("the rows' starts must rise from 0, within the entries"));
        }
        let element = config.element()?;
        let columns = to_vec::<u32>(arrays, columns, entries)?;
        let width = columns.iter().max().map_or(0, |&last| last as usize + 1);
        let values = to_vec(arrays, values, entries.saturating_mul(element.size()))?;
        Ok(Self { element, width, offsets, columns, values })
    }

    pub fn bind(&self, stream: &Stream) -> Result<Product> {
        let &Self { element, width, .. } = self;
        let values = stream.upload(&self.values)?;
        let values = AnyView::from_bytes(&values, element)?;
        let wide = (element.size() < 4).then(|| widened(stream, values)).transpose()?;
        let values = wide.as_ref().map_or(values, AnyBuffer::view);
        let (offsets, columns) = (AnyView::new(&self.offsets), AnyView::new(&self.columns));
        let matrix = AnyMatrix::from_csr(stream, width, offsets, columns, values)?;
        Ok(Product { matrix, element, height: offsets.len() - 1, width })
    }
}

/// A matrix on its device.
pub struct Product {
    matrix: AnyMatrix,
    element: ElementType,
    height: usize,
    width: usize,
}

impl Product {
    /// Adds the matrix times `x` to `y`.
    pub fn add(&self, arrays: &Arrays, y: Out, x: In) -> Result {
        let (stream, element) = (arrays.stream, self.element);
        let mut y = arrays.any_output(y, self.height, element)?;
        let x = arrays.any_input(x, self.width, element)?;
        let one = Some(match element {
            ElementType::F32 => bytemuck::bytes_of(&1f32),
            ElementType::F64 => bytemuck::bytes_of(&1f64),
            _ => &bytemuck::bytes_of(&1u64)[..element.size().max(4)],
        });
        if element.size() >= 4 {
            return Ok(self.matrix.multiply_add(stream, one, x.view(), one, y.view_mut())?);
        }
        let x = widened(stream, x.view())?;
        let mut sums = widened(stream, y.view())?;
        self.matrix.multiply_add(stream, one, x.view(), one, sums.view_mut())?;
        Ok(dynamic::cast(stream, sums.view(), y.view_mut(), Default::default())?)
    }
}

/// Integers wrap, so narrow ones can be computed in 32 bits.
fn widened(stream: &Stream, items: AnyView) -> Result<AnyBuffer> {
    let mut wide = AnyBuffer::zeros(stream, ElementType::U32, items.len())?;
    dynamic::cast(stream, items, wide.view_mut(), Default::default())?;
    Ok(wide)
}
