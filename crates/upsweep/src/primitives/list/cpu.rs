//! The CPU's list ranking. The plain method follows the list from its head, and counts.
//!
//! Each step of that waits for a cache miss. So the list is cut at [`Splitters`], and each thread
//! walks many sublists in turn, so that their misses overlap. One thread then follows the list of
//! sublists, which is short. A node's rank is its sublist's plus its own within that.

use std::slice;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use super::job::{BAD_SUCCESSOR, BROKEN_LIST, Goal, Ranking};
use super::splitters::Splitters;
use crate::backend::cpu::{self, Cpu, HostArray, Team};
use crate::base::Result;
use crate::base::element::write_index;

const STRIDE_BITS: u32 = 8;
/// The walks that a thread has under way.
const WALKS: usize = 32;
/// The sublists that a thread takes at a time.
const CLAIM: u32 = 32;
const NODES_PER_WORKER: usize = 1 << 14;
/// How many nodes ahead a value's place is asked for.
const LEAD: usize = 16;

const END: u32 = u32::MAX;
/// Set in a node's link once a walk has passed it. [`END`] has it too.
const WALKED: u32 = 1 << 31;

/// A link and a weight. In a broken list two walks can meet, so it is atomic.
///
/// A node starts with its successor, which a walk replaces with its sublist and its rank in that.
/// A sublist has the sublist after it and its length, which then becomes its first node's rank.
#[repr(transparent)]
struct Record(AtomicU64);

impl Record {
    #[inline(always)]
    fn get(&self) -> (u32, u32) {
        let word = self.0.load(Relaxed);
        (word as u32, (word >> 32) as u32)
    }

    #[inline(always)]
    fn set(&self, link: u32, weight: u32) {
        self.0.store(u64::from(weight) << 32 | u64::from(link), Relaxed);
    }
}

/// The list has nodes.
pub(super) fn rank(
    cpu: &mut Cpu,
    job: &Ranking,
    [successors, values, output]: [HostArray; 3],
) -> Result<()> {
    let Ranking { count, head, seed, .. } = *job;
    let splitters = Splitters { count, head, stride_bits: STRIDE_BITS, seed };
    let (count, records) = (count as usize, count as usize + splitters.sublists() as usize);
    let [scratch] = cpu.scratch([records * size_of::<Record>()])?;
    // SAFETY: the scratch memory is aligned, initialised and this job's alone.
    let (nodes, sublists) =
        unsafe { slice::from_raw_parts(scratch.as_mut_ptr().cast(), records) }.split_at(count);
    let team = cpu.team(cpu.workers(count / NODES_PER_WORKER));

    match job.index_bytes {
        4 => link(team, successors.read(), u32::MAX, nodes),
        _ => link(team, successors.read(), u64::MAX, nodes),
    }?;
    let claimed = AtomicU32::new(0);
    team.run(&|_| walk(splitters, &claimed, nodes, sublists));
    rank_sublists(splitters, sublists)?;

    let rank_of = |index: usize| {
        let (link, within) = nodes[index].get();
        (sublists[(link - WALKED) as usize].get().1 + within) as usize
    };
    let Goal::Values { bytes } = job.goal else {
        team.fill_stripes(count, [(output.write(), job.index_bytes)], |stripe, [ranks]| {
            for (place, index) in stripe.enumerate() {
                write_index(ranks, job.index_bytes, place, rank_of(index));
            }
        });
        return Ok(());
    };
    let [values, output] = [values, output].map(|array| array.shared(count * bytes));
    // SAFETY: the list is sound, so the ranks are the indices of the output, each once.
    team.for_each_stripe(0..count, &|_, stripe| unsafe {
        let (values, output) = (values.get(), output.get());
        let move_values = |bytes: usize| {
            for index in stripe.clone() {
                let upcoming = rank_of((index + LEAD).min(count - 1));
                cpu::prefetch_for_store(output.add(upcoming * bytes));
                let place = output.add(rank_of(index) * bytes);
                place.copy_from_nonoverlapping(values.add(index * bytes), bytes);
            }
        };
        match bytes {
            1 => move_values(1),
            4 => move_values(4),
            8 => move_values(8),
            _ => move_values(bytes),
        }
    });
    Ok(())
}

/// Copies the successors to the nodes, where a walk's note will hit the line that it just read.
fn link<I: Copy + Into<u64> + Sync>(
    team: Team,
    successors: &[I],
    end: I,
    nodes: &[Record],
) -> Result<()> {
    let has_bad = AtomicBool::new(false);
    team.for_each_stripe(0..nodes.len(), &|_, stripe| {
        let mut is_bad = false;
        for (node, &successor) in nodes[stripe.clone()].iter().zip(&successors[stripe]) {
            let successor: u64 = successor.into();
            is_bad |= (successor >= nodes.len() as u64) & (successor != end.into());
            node.set(successor as u32, 0);
        }
        has_bad.fetch_or(is_bad, Relaxed);
    });
    if has_bad.into_inner() { Err(BAD_SUCCESSOR.into()) } else { Ok(()) }
}

#[derive(Clone, Copy, Default)]
struct Walk {
    sublist: u32,
    node: u32,
    length: u32,
}

impl Walk {
    /// Passes one node, and gives the sublist that follows if that was the last.
    #[inline(always)]
    fn step(&mut self, splitters: Splitters, nodes: &[Record]) -> Option<u32> {
        let Some(node) = nodes.get(self.node as usize) else { return Some(END) };
        let (next, _) = node.get();
        if next >= WALKED && next != END {
            // A sublist that follows itself never ends, which `rank_sublists` finds.
            return Some(self.sublist);
        }
        node.set(WALKED + self.sublist, self.length);
        self.length += 1;
        self.node = next;
        let block = splitters.block_of(next);
        (next != END && next == splitters.of_block(block)).then_some(block)
    }
}

/// Walks sublists until all have been claimed.
fn walk(splitters: Splitters, claimed: &AtomicU32, nodes: &[Record], sublists: &[Record]) {
    let claims = std::iter::repeat_with(|| claimed.fetch_add(CLAIM, Relaxed));
    let mut fresh = claims
        .flat_map(|first| first..first + CLAIM)
        .take_while(|&sublist| sublist < splitters.sublists())
        .map(|sublist| Walk { sublist, node: splitters.of_block(sublist), length: 0 })
        .fuse();
    let mut walks: arrayvec::ArrayVec<Walk, WALKS> = fresh.by_ref().take(WALKS).collect();
    while !walks.is_empty() {
        walks.retain(|walk| {
            if let Some(following) = walk.step(splitters, nodes) {
                sublists[walk.sublist as usize].set(following, walk.length);
                let Some(next) = fresh.next() else { return false };
                *walk = next;
            }
            cpu::prefetch(nodes.as_ptr().wrapping_add(walk.node as usize).cast());
            true
        });
    }
}

/// The list is sound if the path from the head ends, and is as long as there are nodes.
fn rank_sublists(splitters: Splitters, sublists: &[Record]) -> Result<()> {
    let (mut sublist, mut rank) = (splitters.block_of(splitters.head), 0u64);
    for _ in 0..sublists.len() {
        let Some(record) = sublists.get(sublist as usize) else { break };
        let (following, length) = record.get();
        record.set(following, rank as u32);
        (sublist, rank) = (following, rank + u64::from(length));
    }
    let is_sound = sublist == END && rank == u64::from(splitters.count);
    if is_sound { Ok(()) } else { Err(BROKEN_LIST.into()) }
}
