//! The GPU's split is a counting sort by bucket, with a pass for each digit of the bucket numbers:
//! `count.cu` counts, `sum.cu` turns the counts into places, and `move.cu` moves the items.
//!
//! A pass reads the keys twice, and in return no tile waits for another. The shapes and thresholds
//! here were chosen on an H100.

mod variant;

pub(crate) use self::variant::kernels;
use self::variant::{MOST_DIGIT_BITS, MOST_STRIPES, THREADS, Variant};
use super::job::{BAD_BUCKET, BucketOf, Split, passes};
use crate::backend::cuda::{Address, Gpu, Status};
use crate::base::{Result, mirrored};
use crate::parts::custom::Parameters;

/// How far ahead of its own tile a block asks L2 for keys, on cards whose L2 is large.
const PREFETCH_BYTES: usize = 2 << 20;

mirrored! {
    /// `Arguments` of `pass.cuh`.
    struct Arguments {
        from: [Address; 2] as [keys, values],
        to: [Address; 2] as [split_keys, split_values],
        offsets: Address,
        before_tile: Address,
        before_stripe: Address,
        length: u64,
        status: Status,
        parameters: Parameters,
        stripe_tiles: u32,
        stripe_count: u32,
        first_bit: u32,
        last_bucket: u32,
        shift: u32,
        digit_mask: u32,
        offset_bytes: u32,
        prefetch_tiles: u32,
    }

    struct SumArguments {
        before_stripe: Address,
        stripe_count: u64,
    }
}

/// # Safety
/// The operands are those that `job` was made for.
pub(super) unsafe fn split(gpu: &mut Gpu, job: &Split, operands: [Address; 5]) -> Result<()> {
    let [keys, values, split_keys, split_values, offsets] = operands;
    let (first_bit, function) = match &job.bucket_of {
        BucketOf::Bits(bits) => (if bits.is_empty() { 0 } else { bits.start }, None),
        BucketOf::Function(function, key) => (0, Some((function.code.snippet()?, *key))),
    };
    let digits @ (pass_count, digit_bits) = job.digits(MOST_DIGIT_BITS);
    let addresses = [keys | split_keys, values | split_values];
    let variant = Variant::new(gpu.target, job, function, digit_bits, addresses);
    let [count, sum, move_tiles] = gpu.kernels(variant.pass())?;
    // A lone pass knows the offsets from its counts.
    let searches = pass_count > 1 || job.len == 0;
    let search = searches.then(|| gpu.kernels([variant.offsets()])).transpose()?;

    let tiles = job.len.div_ceil(variant.tile_items());
    let stripe_tiles = tiles.div_ceil(MOST_STRIPES.min(count.resident_blocks as usize)).max(1);
    let stripes = tiles.div_ceil(stripe_tiles);
    let [key_bytes, value_bytes] = job.spare_bytes(pass_count);
    let stripe_bytes = (stripes + 1) * variant.digits() * size_of::<u64>();
    let tile_bytes = tiles * variant.digits() * size_of::<u32>();
    let [spare_keys, spare_values, before_stripe, before_tile] =
        gpu.scratch([key_bytes, value_bytes, stripe_bytes, tile_bytes])?;

    let prefetch_bytes = if gpu.target.has_large_shared_memory() { PREFETCH_BYTES } else { 0 };
    let whole = Arguments {
        from: [keys, values],
        to: [split_keys, split_values],
        offsets,
        before_tile,
        before_stripe,
        length: job.len as u64,
        status: gpu.status(BAD_BUCKET)?,
        parameters: function.map_or_else(Parameters::default, |(snippet, _)| snippet.parameters),
        stripe_tiles: stripe_tiles as u32,
        stripe_count: stripes as u32,
        first_bit,
        last_bucket: job.last_bucket,
        shift: 0,
        digit_mask: (1 << digit_bits) - 1,
        offset_bytes: job.offset_bytes as u32,
        prefetch_tiles: (prefetch_bytes / (variant.tile_items() * job.key_bytes)) as u32,
    };
    let sums = SumArguments { before_stripe, stripe_count: stripes as u64 };
    for pass in
        passes(digits, whole.from, [spare_keys, spare_values], whole.to).filter(|_| tiles > 0)
    {
        let offsets = if searches { 0 } else { offsets };
        let arguments =
            Arguments { from: pass.from, to: pass.to, shift: pass.shift, offsets, ..whole };
        // SAFETY: the tables have a row for each tile and stripe, and writes are bounded by `length`.
        unsafe {
            gpu.launch(&count, stripes as u32, &arguments)?;
            gpu.launch(&sum, variant.digits() as u32, &sums)?;
            gpu.launch(&move_tiles, tiles as u32, &arguments)?;
        }
    }
    if let Some([search]) = search {
        let blocks = (job.last_bucket as usize + 2).div_ceil(THREADS);
        // SAFETY: it reads within the split keys, and writes each offset once.
        unsafe { gpu.launch(&search, blocks as u32, &whole) }?;
    }
    Ok(())
}
