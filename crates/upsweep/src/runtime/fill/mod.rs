//! Filling arrays with one item.

mod memset;

use arrayvec::ArrayVec;
use bytemuck::Pod;

pub use self::memset::Memset;
use super::transfer::BYTES_PER_WORKER;
use super::{Job, Operand, Pitched, Stream, ViewMut};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{Address, Gpu, KernelSpec, Source, Target, embed};
use crate::base::{Error, Result, mirrored};

const MOST_ITEM_BYTES: usize = 256;
const THREADS: usize = 256;

static SOURCE: Source = Source::new::<Arguments>(c"fill", embed!["fill.cu"]);

impl Stream {
    /// Sets every item to `value`, which may have up to 256 bytes.
    pub fn fill<'a, T: Pod>(&self, items: impl Into<ViewMut<'a, T>>, value: T) -> Result<()> {
        let items = items.into();
        let rows = Pitched::flat(items.len());
        self.fill_2d(items, rows, value)
    }

    /// Sets every item of a 2-D array to `value`, and leaves the padding as it is.
    pub fn fill_2d<'a, T: Pod>(
        &self,
        items: impl Into<ViewMut<'a, T>>,
        rows: Pitched,
        value: T,
    ) -> Result<()> {
        let items = items.into().into_slice(..rows.span())?.cast::<u8>()?;
        self.fill_bytes(items, rows, bytemuck::bytes_of(&value))
    }

    pub(super) fn fill_bytes(&self, items: ViewMut<u8>, rows: Pitched, item: &[u8]) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let word_bytes = 1 << (items.region.start.addr() | item.len() | 16).trailing_zeros();
        let element = match item {
            _ if word_bytes == item.len() && word_bytes <= 4 => Some(item),
            [first, rest @ ..] if rest.iter().all(|byte| byte == first) => Some(&item[..1]),
            _ => None,
        };
        if let Some(element) = element {
            let (bytes, element_size) = (rows.in_bytes(item.len()), element.len());
            let value = element.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte));
            let (width, height, pitch) =
                (bytes.width() / element_size, bytes.height(), bytes.pitch());
            let (job, operand) =
                Memset { value, element_size, width, height, pitch }.check(items)?;
            return self.submit(job, [operand]);
        }
        let too_wide = |_| {
            Error::invalid(
                "value",
                format!("has {} bytes; the most is {MOST_ITEM_BYTES}", item.len()),
            )
        };
        let job = FillRows { item: item.try_into().map_err(too_wide)?, rows, word_bytes };
        self.submit(job, [Operand::update("items", items)])
    }
}

struct FillRows {
    item: ArrayVec<u8, MOST_ITEM_BYTES>,
    rows: Pitched,
    word_bytes: usize,
}

mirrored! {
    /// `Arguments` of `fill.cu`.
    struct Arguments {
        item: [u8; MOST_ITEM_BYTES],
        first: Address,
        item_length: u64,
        width: u64,
        height: u64,
        pitch: u64,
    }
}

impl Job<1> for FillRows {
    const NAME: &str = "fill";

    fn run_on_cpu(&self, cpu: &mut Cpu, [items]: [HostArray; 1]) -> Result<()> {
        fill_on_cpu(cpu, items, self.rows, &self.item);
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [first]: [Address; 1]) -> Result<()> {
        let [kernel] = gpu.kernels([spec(gpu.target, self.word_bytes)])?;
        let bytes = self.rows.in_bytes(self.item.len());
        let [item_length, width, pitch] = [self.item.len(), bytes.width(), bytes.pitch()]
            .map(|size| (size / self.word_bytes) as u64);
        let height = bytes.height() as u64;
        let mut arguments =
            Arguments { item: [0; MOST_ITEM_BYTES], first, item_length, width, height, pitch };
        arguments.item[..self.item.len()].copy_from_slice(&self.item);
        let blocks =
            (width * height).div_ceil(THREADS as u64).min(8 * u64::from(kernel.resident_blocks));
        // SAFETY: the operand spans the rows.
        unsafe { gpu.launch(&kernel, blocks.next_multiple_of(item_length) as u32, &arguments) }
    }
}

fn spec(target: Target, word_bytes: usize) -> KernelSpec {
    KernelSpec::new(&SOURCE, target, THREADS)
        .number("WORD_BYTES", word_bytes)
        .number("MOST_ITEM_BYTES", MOST_ITEM_BYTES)
}

pub(crate) fn kernels(target: Target, _: Coverage) -> Vec<KernelSpec> {
    [1, 2, 4, 8, 16].map(|word_bytes| spec(target, word_bytes)).into()
}

fn fill_on_cpu(cpu: &Cpu, items: HostArray, rows: Pitched, item: &[u8]) {
    /// Long enough to copy at full speed, and short enough to stay in the first-level cache.
    const RUN_BYTES: usize = 8192;
    let (size, count) = (item.len(), rows.width() * rows.height());
    let first = items.shared(rows.span() * size);
    let run_items = rows.width().min(RUN_BYTES / size);
    let run = item.repeat(run_items);
    cpu.team(cpu.workers(count * size / BYTES_PER_WORKER)).for_each_stripe(
        0..count,
        &|_, stripe| {
            rows.for_each_piece(stripe, |row, columns| {
                for column in columns.clone().step_by(run_items) {
                    let bytes = run_items.min(columns.end - column) * size;
                    // SAFETY: the piece lies in a row, and no other worker has it.
                    unsafe {
                        first
                            .get()
                            .add((row * rows.pitch() + column) * size)
                            .copy_from_nonoverlapping(run.as_ptr(), bytes)
                    };
                }
            });
        },
    );
}
