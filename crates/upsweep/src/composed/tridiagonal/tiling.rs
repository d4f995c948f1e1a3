//! How both back ends cut systems into tiles, which they solve in fast memory.
//!
//! Short systems share a tile, which is solved as one system with no ties between them, in one
//! pass. A long system has several tiles. A first pass leaves two equations of each, those of all
//! the tiles are solved together, and a second pass gets the other unknowns.

use std::ops::Range;

use bytemuck::NoUninit;

use crate::base::mirrored;

#[derive(Clone, Copy, PartialEq, NoUninit)]
#[repr(u64)]
pub(super) enum Step {
    /// Solves tiles of whole systems.
    Solve,
    /// Writes each tile's two equations.
    Reduce,
    /// Solves each tile, given the solution of those.
    Finish,
}

impl crate::base::Mirrored for Step {}

mirrored! {
    pub(super) struct Tiling {
        pub size: usize,
        count: usize,
        pitch: usize,
        /// The most items in a tile.
        pub capacity: usize,
        systems_per_tile: usize,
        pub tiles_per_system: usize,
    }
}

/// A range of the arrays. Its item `i` is an equation if `i % pitch < size`, and the last of its
/// system if that is `size - 1`.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    pub start: usize,
    pub len: usize,
    pub size: usize,
    pub pitch: usize,
}

impl Tile {
    /// Whether some of its items lie between systems.
    pub fn has_padding(self) -> bool {
        self.size < self.pitch.min(self.len)
    }
}

impl Tiling {
    pub fn new(size: usize, count: usize, pitch: usize, capacity: usize) -> Self {
        let systems_per_tile = capacity.saturating_sub(size) / pitch + 1;
        Self {
            size,
            count,
            pitch,
            capacity,
            systems_per_tile,
            tiles_per_system: size.div_ceil(capacity),
        }
    }

    pub fn tiles(self) -> usize {
        self.count.div_ceil(self.systems_per_tile) * self.tiles_per_system
    }

    /// The length that the arrays have at least.
    pub fn span(self) -> usize {
        (self.count - 1) * self.pitch + self.size
    }

    /// The numbers of the systems that a tile has equations of.
    pub fn systems_of(self, tile: usize) -> Range<usize> {
        let first = tile / self.tiles_per_system * self.systems_per_tile;
        first..self.count.min(first + self.systems_per_tile)
    }

    pub fn tile(self, number: usize) -> Tile {
        let Self { size, pitch, capacity, tiles_per_system, .. } = self;
        let systems = self.systems_of(number);
        let skipped = number % tiles_per_system * capacity;
        let len = (systems.len() - 1) * pitch + size - skipped;
        Tile {
            start: systems.start * pitch + skipped,
            len: len.min(capacity),
            size: (size - skipped).min(capacity + 1),
            pitch: pitch.min(capacity + 1),
        }
    }
}
