//! What scans and reductions share: operators, the tree that brackets them, and vectors.
//!
//! A loop is written once, as a [`Kernel`], and a [`Folder`] runs it with the vector type and
//! operation that a plan and the processor call for. Nothing else is generic.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod group;
#[cfg(target_arch = "aarch64")]
mod neon;
mod operation;
#[cfg(any(test, not(any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod plain;
mod relay;
mod run;
#[cfg(target_arch = "x86_64")]
mod sse2;
mod sweep;
#[cfg(test)]
mod tests;
mod total;
mod tree;
mod vector;
mod widen;
mod writer;

// The vector that every processor of the architecture has.
#[cfg(target_arch = "aarch64")]
use self::neon::Neon as Baseline;
use self::operation::known;
pub(crate) use self::operation::{Encoding, Known, Operation};
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
use self::plain::Plain as Baseline;
pub(crate) use self::relay::Relay;
pub(crate) use self::run::ScanPiece;
#[cfg(target_arch = "x86_64")]
use self::sse2::Sse2 as Baseline;
pub(crate) use self::tree::{Brackets, Combine, Headed, Tree};
pub(crate) use self::vector::{Lane, Vector};
pub(crate) use self::writer::{STREAMING_BYTES, streams};
use super::{Cpu, Simd};
use crate::base::ElementType;
use crate::base::element::Scalar;
use crate::base::op::Fold;

/// Bytes of output-typed items that a worker takes at a time. A power of two, so that a chunk is a
/// block of the tree, and small enough that three stay in any L2 cache.
pub(crate) const CHUNK_BYTES: usize = 64 << 10;

/// Workers for `len` items of these sizes, each with at least `least_chunks` chunks.
#[inline]
pub(crate) fn workers(
    cpu: &Cpu,
    len: usize,
    [input_size, output_size]: [usize; 2],
    least_chunks: usize,
) -> usize {
    let workers = cpu.workers(len * output_size / (least_chunks * CHUNK_BYTES));
    // Each may need a chunk of scratch memory, of which the limit is 1% of the input + 1 MiB.
    workers.min(len * input_size / (128 * CHUNK_BYTES) + 15)
}

/// An inner loop, for any vector type and operation.
pub(crate) trait Kernel {
    type Output;

    /// Implementations are `#[inline(always)]`, so that they get `V`'s instructions.
    ///
    /// # Safety
    /// The processor has those instructions, and the kernel's own conditions hold.
    unsafe fn run<V: Vector, O: Known>(self, encoding: Encoding) -> Self::Output;
}

/// A [`Fold`] as the CPU computes it. Its `u64`s are items in the operation's [`Encoding`].
#[derive(Clone, Copy)]
pub(crate) struct Folder {
    simd: Simd,
    input: ElementType,
    output: ElementType,
    operation: Operation,
    encoding: Encoding,
}

impl Combine for Folder {
    type Value = u64;

    #[inline(always)]
    fn brackets(&self) -> Brackets {
        self.operation.brackets()
    }

    #[inline(always)]
    fn combine(&self, earlier: u64, later: u64) -> u64 {
        self.operation.combine(self.output_size(), earlier, later)
    }
}

impl Folder {
    #[inline]
    pub fn new(simd: Simd, fold: Fold) -> Self {
        let (operation, encoding) = Operation::of(fold.op, fold.output);
        Folder { simd, input: fold.input, output: fold.output, operation, encoding }
    }

    #[inline]
    pub fn input_size(&self) -> usize {
        self.input.size()
    }

    #[inline]
    pub fn output_size(&self) -> usize {
        self.output.size()
    }

    #[inline]
    pub fn widens(&self) -> bool {
        self.input != self.output
    }

    /// Items in a chunk.
    #[inline]
    pub fn chunk_len(&self) -> usize {
        CHUNK_BYTES >> self.output_size().ilog2()
    }

    /// Workers for `len` items, each with at least `least_chunks` chunks.
    #[inline]
    pub fn workers(&self, cpu: &Cpu, len: usize, least_chunks: usize) -> usize {
        workers(cpu, len, [self.input_size(), self.output_size()], least_chunks)
    }

    #[inline]
    pub fn encode(&self, item: Scalar) -> u64 {
        self.encoding.encode_item(self.operation, self.output_size(), item.0)
    }

    /// Decodes and stores a result.
    ///
    /// # Safety
    /// `to` is valid for an aligned item of the output type.
    #[inline]
    pub unsafe fn write(&self, value: u64, to: *mut u8) {
        let item = self.encoding.decode_item(self.operation, self.output_size(), value);
        // SAFETY: `to` is one aligned item of this size.
        unsafe {
            match self.output_size() {
                1 => to.write(item as u8),
                2 => to.cast::<u16>().write(item as u16),
                4 => to.cast::<u32>().write(item as u32),
                _ => to.cast::<u64>().write(item),
            }
        }
    }

    /// A tree of no items, whose prefix is `seed`.
    #[inline]
    pub fn tree(&self, seed: Scalar) -> Tree {
        Tree::new(self.encode(seed))
    }

    /// Adds to `tree` a block of `len` items whose [`total`](Self::total) is known.
    #[inline]
    pub fn push(&self, tree: &mut Tree, len: usize, total: u64) {
        tree.push(self, len, Headed::headless(total));
    }

    /// Combines `len` items of the output type as a balanced tree.
    ///
    /// # Safety
    /// `items` is valid for that many, and `len` is a power of two or, if the operation is
    /// associative, anything but zero.
    pub unsafe fn total(&self, items: *const u8, len: usize) -> u64 {
        // SAFETY: `Total` needs only so many items, and a length that suits the operation.
        unsafe { self.run(total::Total { items, len }) }
    }

    /// Adds `len` items of the output type to `tree`, which holds a multiple of some larger
    /// power of two, or of `len` itself if that is one.
    ///
    /// # Safety
    /// `items` is valid for that many.
    #[inline]
    pub unsafe fn absorb(&self, tree: &mut Tree, items: *const u8, len: usize) {
        let mut done = 0;
        while done < len {
            let left = len - done;
            let block = if self.operation.is_associative() { left } else { 1 << left.ilog2() };
            // SAFETY: the block lies within the caller's items.
            self.push(tree, block, unsafe {
                self.total(items.add(done * self.output_size()), block)
            });
            done += block;
        }
    }

    /// Returns `len` items of the input as the output type: in `buffer` if they need widening.
    ///
    /// # Safety
    /// `items` is valid for that many. If the fold widens, so is `buffer`, which is apart from it.
    #[inline]
    pub unsafe fn widened(&self, items: *const u8, len: usize, buffer: *mut u8) -> *const u8 {
        if !self.widens() {
            return items;
        }
        // SAFETY: the items and the buffer each have `len` of their type, and lie apart.
        unsafe { widen::widen(self.simd, self.input, self.output, items, buffer, len) };
        buffer
    }

    /// Runs `kernel` with this fold's vector type and operation.
    ///
    /// # Safety
    /// The kernel's own conditions hold.
    pub unsafe fn run<K: Kernel>(&self, kernel: K) -> K::Output {
        macro_rules! by_size {
            ($known:ty: $($size:pat => $lane:ty;)*) => {
                match self.output_size() {
                    // SAFETY: the kernel's conditions hold, and the lane has the output's size.
                    $($size => unsafe { self.run_as::<K, $known, $lane>(kernel) },)*
                }
            };
            (integer $known:ty) => { by_size!($known: 1 => i8; 2 => i16; 4 => i32; _ => i64;) };
            (float $known:ty) => { by_size!($known: 4 => i32; _ => i64;) };
        }
        match self.operation {
            Operation::Add => by_size!(integer known::Add),
            Operation::Mul => by_size!(integer known::Mul),
            Operation::Min => by_size!(integer known::Min),
            Operation::FloatAdd => by_size!(float known::FloatAdd),
            Operation::FloatMul => by_size!(float known::FloatMul),
            Operation::FloatMin => by_size!(float known::FloatMin),
        }
    }

    #[inline(never)]
    unsafe fn run_as<K: Kernel, O: Known, L: Lane>(&self, kernel: K) -> K::Output {
        let encoding = self.encoding;
        // SAFETY: the caller's contract, and a `Simd` names only what the processor has.
        unsafe {
            match self.simd {
                #[cfg(target_arch = "x86_64")]
                Simd::Avx512 => super::with_avx512(
                    #[inline(always)]
                    move || kernel.run::<avx512::Avx512<L>, O>(encoding),
                ),
                #[cfg(target_arch = "x86_64")]
                Simd::Avx2 => super::with_avx2(
                    #[inline(always)]
                    move || kernel.run::<avx2::Avx2<L>, O>(encoding),
                ),
                _ => kernel.run::<Baseline<L>, O>(encoding),
            }
        }
    }
}
