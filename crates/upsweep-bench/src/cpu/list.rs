//! List ranking, against a pointer chase.

use anyhow::{Result, ensure};
use upsweep::{Stream, list};

use super::Cpu;
use crate::case::{Case, Peer, Race, Target};
use crate::linked_list::LinkedList;
use crate::timing::{median, wall_clock};

const LENGTH: usize = 1 << 24;

pub fn cases() -> Vec<Case<Cpu>> {
    vec![
        Case::race("list ranking one thread 2^24", Target::ratio(4.0, 10.0), |cpu: &Cpu| {
            race(cpu, &cpu.one_thread)
        }),
        Case::race("list ranking all threads 2^24", Target::None, |cpu| race(cpu, &cpu.stream)),
    ]
}

fn race(cpu: &Cpu, stream: &Stream) -> Result<Race> {
    let LinkedList { successors, head, .. } = LinkedList::random(cpu, LENGTH)?;
    let (mut ours, mut expected) = (vec![1; LENGTH], vec![1; LENGTH]);
    let our_seconds = median(|| wall_clock(|| list::ranks(stream, &successors, head, &mut ours)))?;
    // It takes seconds, so once is enough.
    let seconds = wall_clock(|| {
        let mut node = head;
        for rank in 0..LENGTH as u32 {
            expected[node] = rank;
            node = successors[node] as usize;
        }
        Ok(())
    })?;
    ensure!(ours == expected, "the ranks differ from the pointer chase's");
    let peer = Peer { name: "pointer chase".into(), seconds };
    Ok(Race { our_seconds, peer, floor_seconds: None })
}
