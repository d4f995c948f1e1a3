//! The CPU's move-to-front: keep a list of the 256 values, and for each byte write its place in the
//! list and move it to the front.
//!
//! The front of the list stays in registers, and each worker takes a stripe of the text.

use std::sync::Mutex;

use crate::backend::cpu::{Cpu, Team};
use crate::base::lock;

const BYTES_PER_WORKER: usize = 1 << 16;
/// Bytes that are searched for changes at a time.
const BATCH: usize = 1024;

/// The first bytes of a list, which after a BWT take most hits, stay in registers.
const NEAR: usize = size_of::<u128>();

pub(in crate::composed::text) struct List {
    /// The front is the least significant byte.
    near: u128,
    far: [u8; 256 - NEAR],
}

impl List {
    /// The list of the first occurrences in `bytes`, followed by the other values in their order.
    pub fn starting_with(bytes: impl IntoIterator<Item = u8>) -> Self {
        let (mut seen, mut order) = ([false; 256], [0; 256]);
        let is_new = |&byte: &u8| !std::mem::replace(&mut seen[usize::from(byte)], true);
        let distinct = bytes.into_iter().chain(0..=u8::MAX).filter(is_new);
        order.iter_mut().zip(distinct).for_each(|(place, byte)| *place = byte);
        let (near, far) = order.split_at(NEAR);
        Self { near: bytemuck::pod_read_unaligned(near), far: bytemuck::pod_read_unaligned(far) }
    }

    fn bytes(&self) -> [u8; 256] {
        let near = self.near.to_le_bytes();
        std::array::from_fn(|place| if place < NEAR { near[place] } else { self.far[place - NEAR] })
    }

    /// `moved` has ones in the near bytes that change.
    #[inline(always)]
    fn push(&mut self, byte: u8, moved: u128) {
        self.near = self.near & !moved | (self.near << 8 | u128::from(byte)) & moved;
    }

    /// Closes the gap at `place` among the far bytes with the last near one.
    #[inline(always)]
    fn close_gap(&mut self, place: usize) {
        self.far.copy_within(..place, 1);
        self.far[0] = (self.near >> (u128::BITS - 8)) as u8;
    }

    /// Moves `byte` to the front, and gives where it was.
    #[inline(always)]
    fn promote(&mut self, byte: u8) -> u8 {
        const ONES: u128 = u128::MAX / 0xff;
        let word = u64::from(byte) * ONES as u64;
        let differences = self.near ^ (u128::from(word) << 64 | u128::from(word));
        // The lowest bit that is set is the top one of the first byte that is equal.
        let equal = differences.wrapping_sub(ONES) & !differences & ONES << 7;
        let mut place = equal.trailing_zeros() as usize / 8;
        if equal == 0 {
            let far_place = memchr::memchr(byte, &self.far).expect("a list holds every value");
            self.close_gap(far_place);
            place += far_place;
        }
        self.push(byte, equal ^ equal.wrapping_sub(1));
        place as u8
    }

    /// Moves the byte at `place` to the front, and gives it.
    #[inline(always)]
    fn promote_at(&mut self, place: u8) -> u8 {
        let (byte, moved) = match usize::from(place).checked_sub(NEAR) {
            None => {
                ((self.near >> (8 * place)) as u8, u128::MAX >> (u128::BITS as u8 - 8 - 8 * place))
            }
            Some(far_place) => {
                let byte = self.far[far_place];
                self.close_gap(far_place);
                (byte, u128::MAX)
            }
        };
        self.push(byte, moved);
        byte
    }

    /// Transforms `bytes`, and calls `visit(index, position)` for each position that is not zero.
    #[inline(always)]
    pub fn for_each_move(&mut self, bytes: &[u8], mut visit: impl FnMut(usize, u8)) {
        let mut changes = [0u16; BATCH];
        for (number, batch) in bytes.chunks(BATCH).enumerate() {
            // Whether a byte repeats the last cannot be predicted, so that takes no branch.
            let (mut count, mut previous) = (0, self.near as u8);
            for (index, &byte) in batch.iter().enumerate() {
                changes[count % BATCH] = index as u16;
                count += usize::from(byte != previous);
                previous = byte;
            }
            for index in changes[..count].iter().map(|&index| usize::from(index)) {
                visit(number * BATCH + index, self.promote(batch[index]));
            }
        }
    }
}

/// A piece of the input and of the output for each worker, and what that piece does to a list.
struct Piece<'a> {
    input: &'a [u8],
    output: &'a mut [u8],
    list: Vec<u8>,
}

struct Pieces<'a> {
    team: Team<'a>,
    pieces: Vec<Mutex<Piece<'a>>>,
}

impl<'a> Pieces<'a> {
    fn new(cpu: &'a Cpu, input: &'a [u8], output: &'a mut [u8]) -> Self {
        let team = cpu.team(cpu.workers(input.len() / BYTES_PER_WORKER));
        let len = input.len().div_ceil(team.len()).max(1);
        let piece = |(input, output)| Mutex::new(Piece { input, output, list: Vec::new() });
        Self { team, pieces: input.chunks(len).zip(output.chunks_mut(len)).map(piece).collect() }
    }

    fn for_each(&self, step: impl Fn(usize, &mut Piece) + Sync) {
        self.team.for_each(self.pieces.len(), &|_, number| {
            step(number, &mut lock(&self.pieces[number]))
        });
    }

    /// Replaces each piece's effect by the list that it starts with.
    fn carry(&self, apply: impl Fn(&[u8], Vec<u8>) -> Vec<u8>) {
        let mut list: Vec<u8> = (0..=u8::MAX).collect();
        for piece in &self.pieces {
            let piece = &mut lock(piece).list;
            let next = apply(&list, std::mem::take(piece));
            *piece = std::mem::replace(&mut list, next);
        }
    }
}

pub(super) fn forward(cpu: &Cpu, input: &[u8], output: &mut [u8]) {
    let pieces = Pieces::new(cpu, input, output);
    // A piece brings its own values to the front, the latest first.
    pieces.for_each(|number, piece| {
        if number + 1 < pieces.pieces.len() {
            let mut seen = [false; 256];
            let is_new = |&byte: &u8| !std::mem::replace(&mut seen[usize::from(byte)], true);
            piece.list = piece.input.iter().rev().copied().filter(is_new).take(256).collect();
        }
    });
    pieces.carry(|list, own| List::starting_with([&own, list].concat()).bytes().into());
    pieces.for_each(|_, Piece { input, output, list }| {
        output.fill(0);
        let mut list = List::starting_with(list.iter().copied());
        list.for_each_move(input, |index, position| output[index] = position);
    });
}

pub(super) fn inverse(cpu: &Cpu, input: &[u8], output: &mut [u8]) {
    let pieces = Pieces::new(cpu, input, output);
    // A piece permutes any list alike, so it first gives places in the list that it starts with.
    pieces.for_each(|_, piece| {
        let mut list = List::starting_with([]);
        for (byte, &position) in piece.output.iter_mut().zip(piece.input) {
            *byte = list.promote_at(position);
        }
        piece.list = list.bytes().into();
    });
    pieces.carry(|list, own| own.into_iter().map(|place| list[usize::from(place)]).collect());
    pieces.for_each(|number, Piece { output, list, .. }| {
        if number > 0 {
            let list = &list[..256];
            output.iter_mut().for_each(|byte| *byte = list[usize::from(*byte)]);
        }
    });
}
