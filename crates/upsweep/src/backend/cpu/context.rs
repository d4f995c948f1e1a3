//! What a CPU job runs with: an instruction set, threads and scratch memory.

use std::sync::{Arc, Mutex};

use bytemuck::{Pod, Zeroable};
use rayon::ThreadPool;

use super::float_mode::StandardFloats;
use super::{HostMemory, Pool, Simd, Team};
use crate::base::{Result, lock};

#[derive(Clone)]
pub(crate) struct CpuDevice {
    pub simd: Simd,
    pool: Pool,
}

impl CpuDevice {
    /// Without a `pool`, it works on rayon's current one.
    pub fn new(simd: Simd, pool: Option<Arc<ThreadPool>>) -> Self {
        Self { simd, pool: Pool::new(pool) }
    }

    pub fn name(&self) -> String {
        let threads = self.threads();
        let plural = if threads == 1 { "" } else { "s" };
        format!("CPU, {threads} thread{plural}, {}", self.simd.name())
    }

    pub fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// The calling thread and `workers - 1` from the pool.
    #[inline]
    pub fn team(&self, workers: usize) -> Team<'_> {
        if workers < 2 { Team::alone(0) } else { Team::new(self.pool.helpers(), workers) }
    }
}

/// Scratch memory is handed out in these, which aligns every array as on a GPU.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(256))]
struct Unit([u8; HostMemory::ALIGNMENT]);

/// A stream's scratch memory is a chain of blocks. A job fills the first, and goes on to the next
/// with what does not fit, so nothing that it holds has to move.
struct Block {
    memory: HostMemory,
    next: Chain,
}

type Chain = Option<Box<Block>>;

pub(crate) struct CpuStream {
    device: CpuDevice,
    scratch: Mutex<Chain>,
}

impl CpuStream {
    pub fn new(device: CpuDevice) -> Self {
        Self { device, scratch: Mutex::new(None) }
    }

    /// Runs one job. If that needs scratch memory, it takes the chain out of the stream rather than
    /// locking it, because a thread that waits in rayon may meanwhile run another job here.
    #[inline]
    pub fn run<T>(&self, job: impl FnOnce(&mut Cpu) -> T) -> T {
        let (_floats, mut chain) = (StandardFloats::enter(), None);
        let (simd, later) = (self.device.simd, Some(&mut chain));
        let result = job(&mut Cpu { simd, stream: self, free: &mut [], later });
        if chain.is_some() {
            *lock(&self.scratch) = chain;
        }
        result
    }

    pub fn scratch_bytes(&self) -> usize {
        let chain = lock(&self.scratch);
        let blocks = std::iter::successors(chain.as_deref(), |block| block.next.as_deref());
        blocks.map(|block| block.memory.bytes()).sum()
    }

    pub fn trim_scratch(&self) {
        *lock(&self.scratch) = None;
    }
}

/// One job's hold on a CPU stream, or one step's. Its scratch memory lasts for `'a`.
pub(crate) struct Cpu<'a> {
    pub simd: Simd,
    stream: &'a CpuStream,
    /// The rest of the present block.
    free: &'a mut [Unit],
    /// The blocks after that. `None` only while the next is being opened.
    later: Option<&'a mut Chain>,
}

impl<'a> Cpu<'a> {
    /// How many workers to give a job that has so many `pieces`, each worth waking a thread for.
    #[inline]
    pub fn workers(&self, pieces: usize) -> usize {
        // Asking for the number of threads would start rayon's global pool.
        if pieces < 2 { 1 } else { pieces.min(self.stream.device.threads()) }
    }

    /// The calling thread and `workers - 1` from the device's pool.
    pub fn team(&self, workers: usize) -> Team<'a> {
        self.stream.device.team(workers)
    }

    /// Arrays of these sizes in bytes, each aligned to 256, which hold whatever was last there.
    #[inline]
    pub fn scratch<const N: usize>(&mut self, sizes: [usize; N]) -> Result<[&'a mut [u8]; N]> {
        let units = |bytes: usize| bytes.div_ceil(size_of::<Unit>());
        let needed = sizes.iter().map(|&bytes| units(bytes)).sum();
        if needed > self.free.len() {
            self.open_block(needed)?;
        }
        Ok(sizes.map(|bytes| {
            let array;
            (array, self.free) = std::mem::take(&mut self.free).split_at_mut(units(bytes));
            &mut bytemuck::cast_slice_mut(array)[..bytes]
        }))
    }

    /// The context for a step, whose scratch memory comes back when it is over.
    #[inline]
    pub fn step(&mut self) -> Cpu<'_> {
        Cpu {
            simd: self.simd,
            stream: self.stream,
            free: self.free,
            later: self.later.as_deref_mut(),
        }
    }

    /// Goes on to the next block. If that is too small, a new one replaces it and all after it.
    fn open_block(&mut self, units: usize) -> Result<()> {
        let bytes = units.saturating_mul(size_of::<Unit>());
        let held = self.later.as_mut().and_then(|later| later.take());
        let held = held.or_else(|| lock(&self.stream.scratch).take());
        let block = match held.filter(|block| block.memory.bytes() >= bytes) {
            Some(block) => block,
            None => Box::new(Block { memory: HostMemory::zeroed(bytes)?, next: None }),
        };
        let later = self.later.take().expect("no block is being opened");
        let Block { memory, next } = &mut **later.insert(block);
        (self.free, self.later) = (bytemuck::cast_slice_mut(memory.as_mut_slice()), Some(next));
        Ok(())
    }
}

#[test]
fn a_step_keeps_clear_of_its_job_and_a_repeat_allocates_nothing() {
    let stream = CpuStream::new(CpuDevice::new(Simd::supported().next().unwrap(), None));
    let job = |cpu: &mut Cpu| {
        let [own] = cpu.scratch([1000]).unwrap();
        own.fill(1);
        let steps = [5000, 300, 5000].map(|bytes| {
            let [array] = cpu.step().scratch([bytes]).unwrap();
            array.fill(2);
            array.as_ptr()
        });
        assert!(own.iter().all(|&byte| byte == 1) && steps == [steps[0]; 3]);
        [own.as_ptr(), steps[0]]
    };
    assert_eq!(stream.run(job), stream.run(job));
    assert_eq!(stream.scratch_bytes(), 1024 + 5120);
}
