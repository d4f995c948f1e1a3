//! The strided copy on the CPU, in tiles over two axes: the output's fastest, and the input's.

use crate::backend::cpu::{Cpu, SharedPtr};
use crate::primitives::axis::copy::Words;
use crate::primitives::axis::walk::{Axis, INPUT, OUTPUT};

const TILE_BYTES: usize = 32 << 10;
/// Rows at a stride of a power of two share a set of the cache, so a tile reads few at once.
const TRANSPOSED_ROWS: usize = 32;
const BYTES_PER_WORKER: usize = 256 << 10;

/// # Safety
/// The walk lies within the arrays, which are apart, and meets no word of the output twice.
pub(in crate::primitives::axis) unsafe fn copy(cpu: &Cpu, words: Words, arrays: [SharedPtr; 2]) {
    let (transposed, Words { bytes, mut walk }) = (words.transposed_axis(), words);
    let team = cpu.team(cpu.workers(walk.len() * bytes / BYTES_PER_WORKER));
    let (outer, inner, tile_words) =
        (walk.take(transposed.unwrap_or(1)), walk.take(0), TILE_BYTES / bytes);
    let width = transposed
        .map_or(tile_words, |_| TRANSPOSED_ROWS.max(tile_words / 8 / outer.len))
        .min(inner.len);
    let height = tile_words / width;
    let (across, down) = (inner.len.div_ceil(width), outer.len.div_ceil(height));
    let copy_tile = match bytes {
        1 => copy_tile::<1>,
        2 => copy_tile::<2>,
        4 => copy_tile::<4>,
        8 => copy_tile::<8>,
        _ => copy_tile::<16>,
    };
    team.for_each_stripe(0..across * down * walk.len(), &|_, tiles| {
        for tile in tiles {
            let (column, row) = (tile % across * width, tile / across % down * height);
            let places = walk.places(tile / across / down);
            let starts = [INPUT, OUTPUT].map(|side| {
                let place = places[side]
                    + column as isize * inner.strides[side]
                    + row as isize * outer.strides[side];
                arrays[side].get().wrapping_offset(place * bytes as isize)
            });
            let inner = Axis { len: width.min(inner.len - column), ..inner };
            let outer = Axis { len: height.min(outer.len - row), ..outer };
            // SAFETY: the tile is part of the walk, and no other worker has it.
            unsafe {
                copy_tile(
                    starts,
                    if inner.len < 8 && outer.len >= 8 { [outer, inner] } else { [inner, outer] },
                )
            }
        }
    });
}

/// # Safety
/// The tile of words of `N` bytes lies within both arrays, from `starts` on.
unsafe fn copy_tile<const N: usize>(starts: [*mut u8; 2], [inner, outer]: [Axis; 2]) {
    for row in 0..outer.len as isize {
        // SAFETY: every word that is named is one of the tile's, and bytes need no alignment.
        unsafe {
            let [from, to] = [INPUT, OUTPUT]
                .map(|side| starts[side].cast::<[u8; N]>().offset(row * outer.strides[side]));
            if inner.strides == [1; 2] {
                from.copy_to_nonoverlapping(to, inner.len);
                continue;
            }
            for column in 0..inner.len as isize {
                *to.offset(column * inner.strides[OUTPUT]) =
                    *from.offset(column * inner.strides[INPUT]);
            }
        }
    }
}
