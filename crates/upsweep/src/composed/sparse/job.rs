//! The untyped matrix, and the job of its product.

use std::fmt;

use super::slots::{self, Slots};
use super::strips::{self, Strips};
use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::element::Scalar;
use crate::base::error::check_length;
use crate::base::{ElementType, ItemType, Op, Result};
use crate::runtime::{AnyView, AnyViewMut, Buffer, Job, Operand, Stream};

/// A sparse [`Matrix`](super::Matrix) whose entries' type is a run-time value.
///
/// ```
/// use upsweep::dynamic::{AnyMatrix, AnyView, AnyViewMut};
///
/// let (stream, mut y) = (upsweep::Device::best().stream()?, [0]);
/// let [offsets, columns, values] = [&[0, 2], &[0, 1], &[3, 4]].map(AnyView::new);
/// let row = AnyMatrix::from_csr(&stream, 2, offsets, columns, values)?;
/// row.multiply_add(&stream, None, AnyView::new(&[1, 10]), None, AnyViewMut::new(&mut y))?;
/// assert_eq!(y, [43]);
/// # Ok::<(), upsweep::Error>(())
/// ```
pub struct AnyMatrix {
    pub(super) height: usize,
    pub(super) width: usize,
    pub(super) entries: usize,
    pub(super) slots: Slots,
    /// Whether neighbouring slots mostly read far-apart items of `x`.
    pub(super) is_scattered: bool,
    /// With these, the slots' columns are places among the copies that they describe.
    pub(super) strips: Option<Strips>,
    /// Where each entry lay among the coordinates that the matrix was made of, if it was.
    pub(super) order: Option<Buffer<u32>>,
}

impl AnyMatrix {
    /// [`Matrix::from_csr`](super::Matrix::from_csr).
    pub fn from_csr(
        stream: &Stream,
        width: usize,
        offsets: AnyView,
        columns: AnyView,
        values: AnyView,
    ) -> Result<Self> {
        stream.refuse_capture("making a sparse matrix")?;
        let mut slots = Slots::from_csr(stream, width, offsets, columns, values)?;
        let is_scattered = strips::is_scattered(stream, &slots, width)?;
        let strips = (is_scattered && strips::can_pay(&slots, values.len(), width))
            .then(|| Strips::new(stream, &mut slots, width))
            .transpose()?;
        let (height, entries) = (offsets.len() - 1, values.len());
        Ok(Self { height, width, entries, slots, is_scattered, strips, order: None })
    }

    /// The entries' type.
    pub fn item(&self) -> ItemType {
        self.slots.values.view().item()
    }

    /// [`sparse::multiply_add`](super::multiply_add). `alpha` and `beta` are the bytes of numbers
    /// of the matrix's type, and by default 1 and 0.
    pub fn multiply_add(
        &self,
        stream: &Stream,
        alpha: Option<&[u8]>,
        x: AnyView,
        beta: Option<&[u8]>,
        y: AnyViewMut,
    ) -> Result<()> {
        let (Self { slots, strips, .. }, entry) = (self, self.item());
        x.item().like("x", "the matrix", entry)?;
        y.item().like("y", "the matrix", entry)?;
        check_length("x", x.len(), self.width)?;
        check_length("y", y.len(), self.height)?;
        let scale = |name, given: Option<&[u8]>, op: Op| match given {
            Some(bytes) => entry.value(name, bytes).map(Scalar::from_bytes),
            None => Ok(op.of_nothing(slots.arithmetic)),
        };
        let product = Product {
            arithmetic: slots.arithmetic,
            slots: slots.used,
            width: self.width,
            is_scattered: self.is_scattered,
            strip_bits: strips.as_ref().map(|strips| strips.bits),
            alpha: scale("alpha", alpha, Op::Mul)?,
            beta: scale("beta", beta, Op::Add)?,
        };
        let operands = [
            Operand::read("matrix", (&slots.columns).into()),
            slots.values.view().to_read("matrix"),
            Operand::read("matrix", (&slots.first_rows).into()),
            strips
                .as_ref()
                .map_or(Operand::ABSENT, |it| Operand::read("matrix", (&it.starts).into())),
            strips
                .as_ref()
                .map_or(Operand::ABSENT, |it| Operand::read("matrix", (&it.columns).into())),
            x.to_read("x"),
            if product.beta.0 == 0 { y.into_write("y") } else { y.into_update("y") },
        ];
        stream.submit(product, operands)
    }
}

impl fmt::Debug for AnyMatrix {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("AnyMatrix")
            .field("height", &self.height)
            .field("width", &self.width)
            .field("entries", &self.entries)
            .field("device", self.slots.columns.device())
            .finish()
    }
}

/// A product without its arrays.
pub(super) struct Product {
    pub arithmetic: ElementType,
    /// Without the padding.
    pub slots: usize,
    pub width: usize,
    pub is_scattered: bool,
    pub strip_bits: Option<u32>,
    pub alpha: Scalar,
    pub beta: Scalar,
}

impl Product {
    /// The bytes of scratch memory for the strips' copies of `x`.
    pub fn copy_bytes(&self) -> usize {
        self.strip_bits.map_or(0, |_| slots::padded(self.slots) * self.arithmetic.size())
    }
}

impl Job<7> for Product {
    const NAME: &str = "sparse multiply";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; 7]) -> Result<()> {
        // SAFETY: a `Matrix` is valid from its making on, and the entry checked that the vectors fit it.
        unsafe { cpu::multiply(cpu, self, operands) }
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 7]) -> Result<()> {
        // SAFETY: the operands are those of a valid matrix, and vectors that fit it.
        unsafe { cuda::multiply(gpu, self, operands) }
    }
}
