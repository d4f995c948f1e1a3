//! Launching `tridiagonal.cu`, and for long systems `join.cu` between its two steps.

use super::job::{BREAKDOWN, NOT_FINITE, SINGULAR, Solve};
use super::tiling::{Step, Tiling};
use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{Address, Gpu, Kernel, KernelSpec, Source, Status, Target, embed};
use crate::base::{ElementType, Result, mirrored};

static TILES: Source = Source::new::<Arguments>(
    c"tridiagonal",
    embed![
        "tridiagonal.cu",
        "determinant.cuh",
        "node.cuh",
        "pivoting.cuh",
        "real.cuh",
        "relation.cuh",
        "runs.cuh",
        "tile.cuh",
        "verdict.cuh"
    ],
);

static JOIN: Source = Source::new::<JoinArguments>(
    c"join_tiles",
    embed!["join.cu", "node.cuh", "real.cuh", "relation.cuh"],
);

/// The numbers in a slot of `RelationTree`.
const SLOT_ITEMS: usize = 11;

/// How far ahead of its own tile a block asks for another in L2.
const PREFETCH_BYTES: usize = 8 << 20;

mirrored! {
    struct Arguments {
        arrays: [Address; 5],
        nodes: Address,
        roots: Address,
        tiling: Tiling,
        step: Step,
        pivots: u64,
        singular: Status,
        not_finite: Status,
    }

    struct JoinArguments {
        nodes: Address,
        parents: Address,
        node_count: usize,
        parent_count: usize,
        step: Step,
    }
}

#[derive(Clone, Copy)]
struct Shape {
    threads: usize,
    /// The equations of a thread.
    rows: usize,
    resident_blocks: usize,
}

impl Shape {
    /// The quickest on an H100. A tile that fills a multiprocessor is a little slower than small
    /// ones, unless they would be half empty or need a second pass.
    fn of(target: Target, real: ElementType, size: usize) -> Self {
        let shape = |threads, rows, resident_blocks| Self { threads, rows, resident_blocks };
        let [small, large] = match real {
            ElementType::F32 => [shape(256, 9, 4), shape(512, 17, 1)],
            _ => [shape(128, 9, 4), shape(512, 9, 1)],
        };
        let suits_large = (small.capacity() / 3..=large.capacity()).contains(&size);
        if suits_large && target.has_large_shared_memory() { large } else { small }
    }

    fn capacity(self) -> usize {
        self.threads * self.rows
    }

    fn spec(self, target: Target, real: ElementType) -> KernelSpec {
        // Each warp's part of each array may lie up to 16 bytes into its buffer.
        let bytes = 4 * (self.capacity() * real.size() + self.threads / 2);
        let ahead = if target.has_large_shared_memory() { PREFETCH_BYTES / bytes } else { 0 };
        KernelSpec::new(&TILES, target, self.threads)
            .shared_bytes(bytes + self.threads * SLOT_ITEMS * real.size())
            .name("REAL", real.name())
            .number("ROWS", self.rows)
            .number("RESIDENT_BLOCKS", self.resident_blocks)
            .number("PREFETCH_TILES", ahead)
    }
}

/// The tree of `Node`s over the tiles of each long system. Each level follows the one below it in
/// scratch memory, and the last has a root for each system.
#[derive(Clone, Copy)]
struct Joins {
    real: ElementType,
    systems: usize,
}

impl Joins {
    /// As many as fit the shared memory of every card.
    fn group_nodes(self) -> usize {
        4096 / self.real.size()
    }

    fn spec(self, target: Target) -> KernelSpec {
        KernelSpec::new(&JOIN, target.without_gain(), 256)
            .shared_bytes(self.group_nodes() * SLOT_ITEMS * self.real.size())
            .name("REAL", self.real.name())
            .number("GROUP_NODES", self.group_nodes())
    }

    /// Of a level that has so many nodes for each system.
    fn level_bytes(self, nodes: usize) -> usize {
        self.systems * nodes * (14 * self.real.size() + 48)
    }

    /// Of that level and those above it, but for the roots.
    fn bytes_below_roots(self, nodes: usize) -> usize {
        match nodes {
            1 => 0,
            _ => {
                self.level_bytes(nodes) + self.bytes_below_roots(nodes.div_ceil(self.group_nodes()))
            }
        }
    }

    /// Gives each node of a level its ends.
    ///
    /// # Safety
    /// The nodes have their relations, and the levels above them follow.
    unsafe fn solve(self, gpu: &Gpu, kernel: &Kernel, nodes: Address, count: usize) -> Result<()> {
        let parents = nodes + self.level_bytes(count) as Address;
        let parent_count = count.div_ceil(self.group_nodes());
        let launch = |step| {
            let arguments = JoinArguments { nodes, parents, node_count: count, parent_count, step };
            // SAFETY: the caller's contract, and there is a block for each parent.
            unsafe { gpu.launch(kernel, (self.systems * parent_count) as u32, &arguments) }
        };
        if parent_count == 1 {
            return launch(Step::Solve);
        }
        launch(Step::Reduce)?;
        // SAFETY: that has given the parents their relations.
        unsafe { self.solve(gpu, kernel, parents, parent_count) }?;
        launch(Step::Finish)
    }
}

/// # Safety
/// The arrays must have the job's type, and span its systems.
pub(super) unsafe fn solve(gpu: &mut Gpu, job: &Solve, arrays: [Address; 5]) -> Result<()> {
    let Solve { real, systems, pivots } = *job;
    if systems.span() == 0 || systems.width() == 0 {
        return Ok(());
    }
    let shape = Shape::of(gpu.target, real, systems.width());
    let tiling = Tiling::new(systems.width(), systems.height(), systems.pitch(), shape.capacity());
    let arguments = Arguments {
        arrays,
        nodes: 0,
        roots: 0,
        tiling,
        step: Step::Solve,
        pivots: pivots.into(),
        singular: gpu.status_of_part(SINGULAR)?,
        not_finite: gpu.status_of_part(if pivots { NOT_FINITE } else { BREAKDOWN })?,
    };
    let (spec, blocks) = (shape.spec(gpu.target, real), tiling.tiles() as u32);
    if tiling.tiles_per_system == 1 {
        let [kernel] = gpu.kernels([spec])?;
        // SAFETY: the tiles lie in the arrays, and no item is used as an index into them.
        return unsafe { gpu.launch(&kernel, blocks, &arguments) };
    }

    let joins = Joins { real, systems: systems.height() };
    let [kernel, join] = gpu.kernels([spec, joins.spec(gpu.target)])?;
    let below_roots = joins.bytes_below_roots(tiling.tiles_per_system);
    let [nodes] = gpu.scratch([below_roots + joins.level_bytes(1)])?;
    let arguments = Arguments { nodes, roots: nodes + below_roots as Address, ..arguments };
    // SAFETY: the tiles lie in the arrays, and the scratch memory has every level.
    unsafe {
        gpu.launch(&kernel, blocks, &Arguments { step: Step::Reduce, ..arguments })?;
        joins.solve(gpu, &join, nodes, tiling.tiles_per_system)?;
        gpu.launch(&kernel, blocks, &Arguments { step: Step::Finish, ..arguments })
    }
}

pub(crate) fn kernels(target: Target, _: Coverage) -> Vec<KernelSpec> {
    let of_type = |real| {
        let [small, large] = [1, 4096].map(|size| Shape::of(target, real, size).spec(target, real));
        [small, large, Joins { real, systems: 1 }.spec(target)]
    };
    [ElementType::F32, ElementType::F64].into_iter().flat_map(of_type).collect()
}
