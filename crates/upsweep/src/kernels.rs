//! Compiling the built-in kernels ahead of their use, which needs no GPU. For this repository's
//! own tools: not part of the stable API.

use std::collections::HashSet;

use rayon::prelude::*;
use upsweep_cuda::Fingerprint;

pub use crate::backend::cuda::coverage::Coverage;
use crate::backend::cuda::{KernelSpec, Target};
use crate::base::Result;
use crate::composed::{hash, random, runs};
use crate::parts::segmented;
use crate::primitives::{
    compact, extrema, histogram, list, map, permute, reduce, scan, search, sort, split,
};
use crate::runtime::fill;

/// Compiles kernels into the disk cache for `architecture`, such as 90 for `sm_90`, and returns
/// their number. `portable` leaves out what the oldest supported card lacks.
pub fn precompile(architecture: u32, portable: bool, coverage: Coverage) -> Result<usize> {
    let specs = specs(&[Target { portable, ..Target::compiled(architecture) }], coverage);
    specs.par_iter().try_for_each(|spec| spec.compile().map(drop))?;
    Ok(specs.len())
}

/// [`precompile`] for only the first instantiation of each kernel in the covering set.
pub fn precompile_each_source(architecture: u32, portable: bool) -> Result<usize> {
    let mut specs =
        specs(&[Target { portable, ..Target::compiled(architecture) }], Coverage::Covering);
    specs.dedup_by_key(|spec| spec.entry());
    specs.par_iter().try_for_each(|spec| spec.compile().map(drop))?;
    Ok(specs.len())
}

/// The PTX of a pack, through the disk cache. Instantiations of one source are neighbours.
pub fn compile_pack(coverage: Coverage) -> Result<Vec<(Fingerprint, String)>> {
    // One card on both paths, so that the kernels which they share are equal.
    let hopper = Target::packed(90);
    let specs = specs(&[Target { portable: true, ..hopper }, hopper], coverage);
    let is_ours = |source: &str| source == split::quotient::Quotient::SOURCE;
    let mut built_in: Vec<_> =
        specs.into_iter().filter(|spec| spec.snippet_source().is_none_or(is_ours)).collect();
    built_in.push(hash::span_kernel(hopper));
    built_in.par_iter().with_max_len(1).map(KernelSpec::compile_for_pack).collect()
}

fn specs(targets: &[Target], coverage: Coverage) -> Vec<KernelSpec> {
    let lists = [
        scan::cuda::kernels,
        reduce::cuda::kernels,
        segmented::cuda::kernels,
        compact::cuda::kernels,
        sort::cuda::kernels,
        sort::merge::cuda::kernels,
        sort::strings::cuda::kernels,
        split::cuda::kernels,
        crate::composed::sparse::cuda::kernels,
        crate::composed::tridiagonal::cuda::kernels,
        map::cuda::kernels,
        permute::cuda::kernels,
        search::cuda::kernels,
        runs::cuda::kernels,
        histogram::cuda::kernels,
        extrema::cuda::kernels,
        crate::primitives::select::cuda::kernels,
        crate::primitives::merge::cuda::kernels,
        histogram::floats::cuda::kernels,
        random::choice::cuda::kernels,
        crate::primitives::axis::cuda::kernels,
        crate::composed::group::cuda::kernels,
        crate::composed::columns::cuda::kernels,
        crate::composed::unique::cuda::kernels,
        hash::cuda::kernels,
        list::cuda::kernels,
        random::cuda::kernels,
        #[cfg(feature = "text")]
        crate::composed::text::kernels,
        fill::kernels,
    ];
    let mut seen = HashSet::new();
    let mut specs: Vec<_> = lists
        .into_iter()
        .flat_map(|kernels| targets.iter().flat_map(move |&target| kernels(target, coverage)))
        .filter(|spec| seen.insert(spec.clone()))
        .collect();
    specs.sort_by_key(KernelSpec::entry);
    specs
}
