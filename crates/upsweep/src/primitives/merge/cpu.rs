//! The CPU's merge and set operations, a tile at a time. A tile's images are made first, in
//! vectors, so that each step of the walk over them is one comparison and no branch.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::cast_slice_mut;

use super::cuts::{Cut, Inputs, Segmented};
use super::job::Kept;
use crate::backend::cpu::{Cpu, Published, SharedPtr, Simd};
use crate::base::Result;
use crate::base::element::{Word, with_item_size};
use crate::base::key_map::KeyMap;

const ITEMS_PER_WORKER: usize = 1 << 16;
/// The items of a tile, which stays in the L1 cache.
const TILE: usize = 1024;
/// Each step waits for the one before, so a tile is walked in several places at once.
const WALKS: usize = 4;
/// The items of which a set operation gathers the result before it knows its place.
const CHUNK: usize = 1 << 14;

/// The images of a tile's left keys, and then of its right ones.
fn images_of<W: Word>(simd: Simd, tile: Inputs<W>, images: &mut [W]) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let (lefts, rights) = images.split_at_mut(tile.lefts.len());
            for (images, keys) in [(lefts, tile.lefts), (rights, tile.rights)] {
                images.iter_mut().zip(keys).for_each(|(image, &key)| *image = tile.map.image(key));
            }
        },
    );
}

/// The values of a merge's inputs, and the bytes of one.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub inputs: [&'a [u8]; 2],
    pub bytes: usize,
}

pub(super) fn merge<W: Word>(
    cpu: &Cpu,
    inputs: Segmented<W>,
    values: Values,
    [mut keys, mut merged_values]: [&mut [u8]; 2],
) {
    let (simd, team) = (cpu.simd, cpu.team(cpu.workers(inputs.len() / ITEMS_PER_WORKER)));
    // Each cut is sought among the items after the last, so unsorted ones cannot make them cross.
    let mut start = inputs.start(0);
    let stripes = (0..team.len()).map(move |worker| {
        let stripe = team.stripe(inputs.len(), worker);
        let end = inputs.cut_after(start, stripe.end, Inputs::cut);
        let outputs = [(&mut keys, size_of::<W>()), (&mut merged_values, values.bytes)].map(
            |(rest, bytes)| {
                rest.split_off_mut(..stripe.len() * bytes).expect("the output has room")
            },
        );
        (stripe.clone(), [std::mem::replace(&mut start, end), end], outputs)
    });
    team.for_each_part(stripes, &|(stripe, [from, to], [keys, merged_values])| {
        let (mut images, mut origins) = ([W::zeroed(); 2 * TILE], [0; TILE]);
        for segment in inputs.starting_before(stripe.start).saturating_sub(1)
            ..inputs.starting_before(stripe.end)
        {
            let [mut start, part_end] = inputs.part(segment, from, to);
            for _ in 0..inputs.all.between(start, part_end).len().div_ceil(TILE) {
                let [left, right] = inputs.all.between(start, part_end).cut(TILE);
                let (end, place) =
                    ([start[0] + left, start[1] + right], inputs.position(start) - stripe.start);
                let tile = inputs.all.between(start, end);
                images_of(simd, tile, &mut images);
                let origins = find_origins(&images, tile.end(), &mut origins);
                let tile_keys = [tile.lefts, tile.rights].map(bytemuck::cast_slice);
                gather(size_of::<W>(), tile_keys, origins, &mut keys[place * size_of::<W>()..]);
                if values.bytes > 0 {
                    let part = |side: usize| {
                        &values.inputs[side][start[side] * values.bytes..end[side] * values.bytes]
                    };
                    gather(
                        values.bytes,
                        [0, 1].map(part),
                        origins,
                        &mut merged_values[place * values.bytes..],
                    );
                }
                start = end;
            }
        }
    });
}

/// For each item of a tile's merge, its place among the left ones and then the right ones.
fn find_origins<'a, W: Word>(
    images: &[W; 2 * TILE],
    [left_len, right_len]: Cut,
    origins: &'a mut [u16; TILE],
) -> &'a [u16] {
    let (len, map) = (left_len + right_len, KeyMap::identity(size_of::<W>()));
    let steps = len.div_ceil(WALKS);
    let mut rest = Inputs { map, lefts: &images[..left_len], rights: &images[left_len..len] };
    let mut walks = [(); WALKS].map(|()| {
        let (left, right) = (left_len - rest.lefts.len(), len - rest.rights.len());
        let cut = rest.cut(steps);
        rest = rest.between(cut, rest.end());
        [left, left + cut[0], right, right + cut[1]]
    });
    for step in 0..steps {
        for (walk, [left, left_end, right, right_end]) in walks.iter_mut().enumerate() {
            // The remainders change nothing, but spare the checks of the indices.
            let is_less = images[*right % (2 * TILE)] < images[*left % (2 * TILE)];
            let takes_right = (left >= left_end) | (right < right_end) & is_less;
            let origin = std::hint::select_unpredictable(takes_right, *right, *left);
            origins[(walk * steps + step) % TILE] = origin as u16;
            *right += usize::from(takes_right);
            *left += usize::from(!takes_right);
        }
    }
    &origins[..len]
}

/// Copies the items of `bytes` that `origins` name.
fn gather(bytes: usize, [lefts, rights]: [&[u8]; 2], origins: &[u16], output: &mut [u8]) {
    with_item_size!(bytes, BYTES => {
        let mut joined = [std::mem::MaybeUninit::<[u8; BYTES]>::uninit(); TILE];
        let (lefts, rights) = (lefts.as_chunks::<BYTES>().0, rights.as_chunks::<BYTES>().0);
        joined.iter_mut().zip(lefts).for_each(|(place, &item)| _ = place.write(item));
        joined[lefts.len()..].iter_mut().zip(rights).for_each(|(place, &item)| _ = place.write(item));
        let joined = &joined[..lefts.len() + rights.len()];
        for (place, &origin) in output.as_chunks_mut().0.iter_mut().zip(origins) {
            // SAFETY: all of `joined` has just been written.
            *place = unsafe { joined[usize::from(origin)].assume_init() };
        }
    });
}

/// Writes as much of the result as fits, and tells `put_start` in order where that of each segment
/// starts, and last where all end. Workers take chunks in order: each gathers its result, publishes
/// the length, and copies it behind those of the earlier chunks.
pub(super) fn combine<W: Word>(
    cpu: &mut Cpu,
    inputs: Segmented<W>,
    kept: Kept,
    output: &mut [W],
    put_start: &mut dyn FnMut(usize, usize),
) -> Result<()> {
    let (simd, len, chunks) = (cpu.simd, inputs.len(), inputs.len().div_ceil(CHUNK));
    let (workers, places) = (cpu.workers(len / ITEMS_PER_WORKER), len.min(CHUNK) + 2);
    let [buffers, counts, starts] = cpu.scratch([
        workers * 2 * places * size_of::<W>(),
        chunks * size_of::<Published>(),
        inputs.count * size_of::<Published>(),
    ])?;
    // A segment's start is counted within its chunk.
    let ([counts, starts], tickets) = ([counts, starts].map(Published::unset), AtomicUsize::new(0));
    let (room, output) = (output.len(), SharedPtr::from(cast_slice_mut(output)));

    let gather_chunk = |chunk: usize, images: &mut [W], gathered: &mut [W]| {
        let positions = [chunk, chunk + 1].map(|at| len.min(at * CHUNK));
        let [from, to] =
            positions.map(|at| inputs.cut_after(inputs.start(0), at, Inputs::paired_cut));
        // Only unsorted keys make a chunk longer.
        let to = if inputs.all.between(from, to).len() < places { to } else { from };
        let ([first, end], mut count) = (positions.map(|at| inputs.starting_before(at)), 0);
        for (segment, published) in starts[..end].iter().enumerate().skip(first.saturating_sub(1)) {
            if segment >= first {
                published.set_by(|| count as u64);
            }
            let [start, end] = inputs.part(segment, from, to);
            let part = inputs.all.between(start, end);
            images_of(simd, part, images);
            count += pair_off(part, images, kept, &mut gathered[count..]);
        }
        count as u64
    };
    cpu.team(workers).for_each_part(
        cast_slice_mut::<u8, W>(buffers).chunks_mut(2 * places),
        &|buffer| {
            let ((images, gathered), mut summed, mut before) = (buffer.split_at_mut(places), 0, 0);
            let taken = std::iter::repeat_with(|| tickets.fetch_add(1, Relaxed));
            for chunk in taken.take_while(|&chunk| chunk < chunks) {
                let count = counts[chunk].set_by(|| gather_chunk(chunk, images, gathered)) as usize;
                before +=
                    counts[summed..chunk].iter().map(|count| count.wait() as usize).sum::<usize>();
                summed = chunk;
                let [place, end] = [before, before + count].map(|index| index.min(room));
                // SAFETY: the place lies in the output, and behind those of all earlier chunks.
                unsafe {
                    let to = output.get().cast::<W>().add(place);
                    to.copy_from_nonoverlapping(gathered.as_ptr(), end - place);
                }
            }
        },
    );

    let (mut segment, mut before) = (0, 0);
    for (chunk, count) in counts.iter().enumerate() {
        while segment < inputs.count
            && inputs.position(inputs.start(segment)) < len.min((chunk + 1) * CHUNK)
        {
            put_start(segment, before + starts[segment].wait() as usize);
            segment += 1;
        }
        before += count.wait() as usize;
    }
    (segment..=inputs.count).for_each(|segment| put_start(segment, before));
    Ok(())
}

/// Walks a chunk, in which equal keys pair off, and gives how many keys it has gathered.
fn pair_off<W: Word>(chunk: Inputs<W>, images: &[W], kept: Kept, gathered: &mut [W]) -> usize {
    let (Inputs { lefts, rights, .. }, mut count) = (chunk, 0);
    let (left_images, right_images) = images[..chunk.len()].split_at(lefts.len());
    let (mut left, mut right) = (0, 0);
    while left < lefts.len() && right < rights.len() {
        let (a, b) = (left_images[left], right_images[right]);
        gathered[count] = std::hint::select_unpredictable(a <= b, lefts[left], rights[right]);
        count += usize::from(kept.keeps(a <= b, b <= a));
        left += usize::from(a <= b);
        right += usize::from(b <= a);
    }
    for (rest, is_left) in [(&lefts[left..], true), (&rights[right..], false)] {
        if kept.keeps(is_left, !is_left) {
            gathered[count..][..rest.len()].copy_from_slice(rest);
            count += rest.len();
        }
    }
    count
}
