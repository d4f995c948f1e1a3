//! Scratch memory and owners that come from another library, and jobs that compose steps.

use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use super::*;
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::parts::regions::PRETENDED_CACHE_BYTES;
use crate::runtime::{Job, Operand};
use crate::{Buffer, Result, ScratchAllocator, hash, permute};

/// Says when it is dropped.
struct Owner {
    _items: Buffer<u32>,
    dropped: mpsc::Sender<()>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.dropped.send(()).unwrap();
    }
}

fn owned(stream: &Stream, items: &[u32]) -> (Buffer<u32>, mpsc::Receiver<()>) {
    let (theirs, (dropped, drops)) = (stream.upload(items).unwrap(), mpsc::channel());
    let (address, owner) = (theirs.raw_address(), Owner { _items: theirs, dropped });
    // SAFETY: the owner keeps the items valid, and does not use them.
    (unsafe { stream.buffer_from_owner(address, items.len(), owner) }.unwrap(), drops)
}

const PATIENCE: Duration = Duration::from_secs(30);

fn owner_outlives_a_graph(stream: &Stream) {
    let ((input, drops), mut output) = (owned(stream, &[1, 2, 3]), stream.zeros::<u32>(3).unwrap());
    let capture = stream.device().capture().unwrap();
    scan::inclusive(&capture, &input, &mut output, Op::Add).unwrap();
    let mut graph = capture.finish().instantiate().unwrap();
    drop(input);
    graph.replay(stream).unwrap();
    assert_eq!(output.to_vec().unwrap(), [1, 3, 6]);
    assert!(drops.try_recv().is_err());
    drop(graph);
    drops.recv_timeout(PATIENCE).unwrap();
}

on_every_device! {
    an_owner_outlives_a_graph: owner_outlives_a_graph;
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_an_owner_outlives_queued_work_without_a_wait() {
    let stream = gpu_stream(false);
    let ((input, drops), mut output) =
        (owned(&stream, &[1, 2, 3]), stream.zeros::<u32>(3).unwrap());
    let (open, gate) = mpsc::channel::<()>();
    let gate = Mutex::new(gate);
    stream.on_host(move || _ = gate.lock().unwrap().recv_timeout(PATIENCE)).unwrap();
    stream.copy(&input, &mut output).unwrap();
    drop(input);
    assert!(drops.recv_timeout(Duration::from_millis(50)).is_err());
    drop(open);
    drops.recv_timeout(PATIENCE).unwrap();
    assert_eq!(output.to_vec().unwrap(), [1, 2, 3]);
}

/// Lends one buffer, from `skipped` bytes on, and notes the sizes that it lends and gets back.
struct OneBlock {
    block: Buffer<u8>,
    skipped: u64,
    log: Arc<Mutex<Vec<isize>>>,
}

// SAFETY: one stream uses the block, and the tests' calls hold one allocation at a time.
unsafe impl ScratchAllocator for OneBlock {
    fn allocate(&self, bytes: usize) -> Option<u64> {
        (bytes < self.block.len()).then(|| {
            self.log.lock().unwrap().push(bytes as isize);
            self.block.raw_address() + self.skipped
        })
    }

    unsafe fn release(&self, _: u64, bytes: usize) {
        self.log.lock().unwrap().push(-(bytes as isize));
    }
}

/// A stream whose allocator is [`OneBlock`], and its log.
fn lending(block_bytes: usize, skipped: u64) -> (Stream, Arc<Mutex<Vec<isize>>>) {
    let (mut stream, log) = (gpu_stream(false), Arc::<Mutex<Vec<isize>>>::default());
    let block = stream.zeros(block_bytes).unwrap();
    stream.set_scratch_allocator(OneBlock { block, skipped, log: log.clone() }).unwrap();
    (stream, log)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_scratch_comes_from_the_callers_allocator() {
    let items = random::<u32>(1 << 20, 3);
    let sort_with = |block_bytes: usize, skipped| {
        let (stream, log) = lending(block_bytes, skipped);
        let mut keys = items.clone();
        let result = sort::keys(&stream, &mut keys, Order::Ascending);
        assert!(stream.scratch_bytes() <= 64 << 10);
        let log = log.lock().unwrap().clone();
        assert_eq!(log.iter().sum::<isize>(), 0);
        result.map(|()| (keys.is_sorted(), log.len()))
    };
    assert_eq!(sort_with(32 << 20, 0).unwrap(), (true, 2));
    assert!(matches!(sort_with(1 << 10, 0), Err(Error::OutOfMemory { .. })));
    assert!(matches!(sort_with(32 << 20, 1), Err(Error::InvalidArgument { .. })));
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_calls_go_directly_without_memory_for_regions() {
    const LEN: usize = 1 << 20;
    PRETENDED_CACHE_BYTES.set(Some(128 << 10));
    let item = |place: u32| place.wrapping_mul(0x9E37_79B9);
    let (all, items) = (Vec::from_iter(0..LEN as u32), Vec::from_iter((0..LEN as u32).map(item)));
    let places = Vec::from_iter(random::<u32>(2 * LEN, 1).iter().map(|word| word % LEN as u32));
    let gathered = Vec::from_iter(places.iter().copied().map(item));
    let mut scattered = vec![0; LEN];
    places.iter().for_each(|&place| scattered[place as usize] = item(place));
    let table = hash::Table::new(&gpu_stream(false), &all, &items, Default::default()).unwrap();

    // The lesser block holds only a scatter's winners.
    for (block_bytes, loans) in [(32 * LEN, 3), (5 * LEN, 1)] {
        let (stream, log) = lending(block_bytes, 0);
        let [mut fetched, mut found, mut put] = [2 * LEN, 2 * LEN, LEN].map(|len| vec![0; len]);
        permute::gather(&stream, &items, &places, &mut fetched, Default::default()).unwrap();
        table.lookup(&stream, &places, &mut found, 1).unwrap();
        permute::scatter(&stream, &gathered, &places, &mut put, Default::default()).unwrap();
        assert!(fetched == gathered && found == gathered && put == scattered, "{block_bytes}");
        assert_eq!(log.lock().unwrap().len(), 2 * loans);
    }

    let ((stream, _), mut put) = (lending(LEN, 0), vec![7; LEN]);
    let refused = permute::scatter(&stream, &gathered, &places, &mut put, Default::default());
    assert!(matches!(refused, Err(Error::OutOfMemory { .. })) && put == vec![7; LEN]);
}

#[test]
fn the_cpu_takes_no_allocator() {
    let mut stream = Device::cpu().stream().unwrap();
    let allocator = OneBlock { block: stream.zeros(1).unwrap(), skipped: 0, log: Arc::default() };
    assert!(matches!(stream.set_scratch_allocator(allocator), Err(Error::Unsupported { .. })));
}

/// Moves the first of its ten operands to the last, through scratch memory that it holds while two
/// steps overwrite theirs.
struct ThroughScratch(usize);

impl Job<10> for ThroughScratch {
    const NAME: &str = "test";

    fn run_on_cpu(&self, cpu: &mut Cpu, [input, .., output]: [HostArray; 10]) -> Result<()> {
        let [held] = cpu.scratch([self.0])?;
        held.copy_from_slice(input.read());
        for bytes in [self.0, 2 * self.0] {
            cpu.step().scratch([bytes])?[0].fill(0);
        }
        output.write().copy_from_slice(held);
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, [input, .., output]: [Address; 10]) -> Result<()> {
        // SAFETY: each range has the size that it was given or taken with.
        gpu.compose(|gpu| unsafe {
            let [held] = gpu.scratch([self.0])?;
            gpu.copy(input, held, self.0)?;
            for bytes in [self.0, 2 * self.0] {
                gpu.step(|gpu| gpu.scratch([bytes]).and_then(|[own]| gpu.clear(own, bytes / 4)))?;
            }
            gpu.copy(held, output, self.0)
        })?;
        assert!(gpu.scratch([2 * self.0 + 1]).is_err(), "more than was reserved");
        Ok(())
    }
}

fn composed_job(stream: &Stream) {
    let items = random::<u32>(1 << 16, 4);
    let (input, bytes) = (stream.upload(&items).unwrap(), size_of_val(&*items));
    let [mut direct, mut replayed] = [(); 2].map(|()| stream.zeros::<u32>(items.len()).unwrap());
    let submit = |stream: &Stream, output: &mut Buffer<u32>| {
        let mut operands = [Operand::read("input", (&input).into()); 10];
        operands[9] = Operand::write("output", output.into());
        stream.submit(ThroughScratch(bytes), operands)
    };
    submit(stream, &mut direct).unwrap();
    assert!(stream.scratch_bytes() <= 3 * bytes);
    crate::testing::through_a_graph(stream, |stream| submit(stream, &mut replayed));
    assert!(direct.to_vec().unwrap() == items && replayed.to_vec().unwrap() == items);
}

on_every_device! {
    a_job_holds_scratch_across_its_steps: composed_job;
}
