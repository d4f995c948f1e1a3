//! Compiling the built-in kernels ahead of their use, which needs no GPU. For this repository's
//! own tools: not part of the stable API.

use rayon::prelude::*;

use crate::cuda::{KernelSpec, Target};
use crate::runtime::fill;
use crate::{
    Result, compact, extrema, hash, histogram, list, map, permute, random, reduce, runs, scan,
    search, segmented, sort, split,
};

/// Which instantiations to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Each kernel, width, operator and path at least once.
    Covering,
    /// All that a call can ask for.
    Full,
}

/// Compiles kernels into the disk cache for `architecture`, such as 90 for `sm_90`, and returns
/// their number. `portable` leaves out what the oldest supported card lacks.
pub fn precompile(architecture: u32, portable: bool, coverage: Coverage) -> Result<usize> {
    let target = Target { architecture, portable };
    let lists = [
        scan::cuda::kernels,
        reduce::cuda::kernels,
        segmented::cuda::kernels,
        compact::cuda::kernels,
        sort::cuda::kernels,
        sort::merge::cuda::kernels,
        sort::strings::cuda::kernels,
        split::cuda::kernels,
        crate::sparse::cuda::kernels,
        crate::tridiagonal::cuda::kernels,
        map::cuda::kernels,
        permute::cuda::kernels,
        search::cuda::kernels,
        runs::cuda::kernels,
        histogram::cuda::kernels,
        extrema::cuda::kernels,
        hash::cuda::kernels,
        list::cuda::kernels,
        random::cuda::kernels,
        #[cfg(feature = "text")]
        crate::text::kernels,
        fill::kernels,
    ];
    let specs: std::collections::HashSet<KernelSpec> =
        lists.into_iter().flat_map(|kernels| kernels(target, coverage)).collect();
    specs.par_iter().try_for_each(|spec| spec.compile().map(drop))?;
    Ok(specs.len())
}
