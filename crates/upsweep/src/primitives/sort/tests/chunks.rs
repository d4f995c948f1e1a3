//! Sorts of host arrays in chunks.

use std::cell::Cell;

use crate::parts::chunks::pretending_memory;
use crate::sort::{self, Order};
use crate::testing::*;
use crate::{Error, Result, Stream};

thread_local!(static FAILING_CHUNK: Cell<Option<usize>> = const { Cell::new(None) });

pub(crate) fn fail_if_asked(chunk: usize) -> Result<()> {
    if FAILING_CHUNK.get() == Some(chunk) { Err(Error::out_of_host_memory(1)) } else { Ok(()) }
}

fn a_failure_halfway(stream: &Stream) {
    let unsorted = random::<u32>(30_000, 1);
    let (mut keys, mut values) = (unsorted.clone(), Vec::from_iter(0..30_000u32));
    FAILING_CHUNK.set(Some(5));
    let result = pretending_memory(150_000, || {
        sort::pairs(stream, &mut keys, &mut values, Order::Ascending)
    });
    FAILING_CHUNK.set(None);
    assert!(result.is_err());
    assert!(values.iter().map(|&origin| unsorted[origin as usize]).eq(keys));
    values.sort();
    assert!(values.into_iter().eq(0..30_000));
}

on_every_device! {
    lose_no_item_when_they_fail: a_failure_halfway;
}
