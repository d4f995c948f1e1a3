//! A linked list in random order.

use anyhow::Result;
use upsweep::sort::{self, Order};

use crate::case::Rig;

pub struct LinkedList {
    pub successors: Vec<u32>,
    pub head: usize,
    /// The node at each rank.
    pub order: Vec<u32>,
}

impl LinkedList {
    pub fn random(rig: &impl Rig, length: usize) -> Result<Self> {
        let mut order = vec![0u32; length];
        sort::indices(rig.stream(), &rig.uniform::<u32>(length)?, &mut order, Order::Ascending)?;
        let mut successors = vec![u32::MAX; length];
        order.windows(2).for_each(|pair| successors[pair[0] as usize] = pair[1]);
        Ok(Self { successors, head: order[0] as usize, order })
    }
}
