//! List ranking, which has no peer.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use upsweep::list;

use super::Gpu;
use crate::case::{Case, Limit, Outcome};
use crate::linked_list::LinkedList;
use crate::timing::median;

const LENGTH: usize = 1 << 26;

pub fn cases() -> Vec<Case<Gpu>> {
    vec![Case::new("list ranking 2^26", ranks)]
}

fn ranks(gpu: &Gpu) -> Result<Outcome> {
    let LinkedList { successors, head, order } = LinkedList::random(gpu, LENGTH)?;
    let (successors, mut ranks) = (gpu.stream.upload(&successors)?, gpu.stream.zeros(LENGTH)?);
    let seconds = median(|| gpu.clock(|| list::ranks(&gpu.stream, &successors, head, &mut ranks)))?;
    let ranks = ranks.to_vec()?;
    let is_right = |(rank, &node): (usize, &u32)| ranks[node as usize] as usize == rank;
    ensure!(order.par_iter().enumerate().all(is_right), "the ranks are wrong");
    Ok(Outcome::Quantity { value: seconds * 1e3, unit: "ms", limit: Limit::AtMost(12.0) })
}
