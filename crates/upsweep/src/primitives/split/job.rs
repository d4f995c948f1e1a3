//! The split's untyped entry, and its job.

use std::alloc::Layout;
use std::ops::Range;

use super::{cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::error::{Fault, check_length};
use crate::base::{ElementType, Error, Result};
use crate::parts::function::{BoundFunction, Function, MapLoop};
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

const MOST_ITEM_BYTES: usize = 16;

pub(super) const BAD_BUCKET: Fault =
    Fault::new("the bucket function gave a number that is not below the bucket count");

/// [`Buckets`](super::Buckets), for a dynamic [`split`].
#[derive(Clone, Debug)]
pub enum AnyBuckets<'a> {
    /// Of a number, or of plain items with the layout of one.
    Bits(Range<u32>),
    /// It writes a `u32`.
    Function(Function<'a>),
}

/// [`split::keys`](super::keys), or with `values` [`split::pairs`](super::pairs). Each input comes
/// with its output.
pub fn split(
    stream: &Stream,
    keys: (AnyView, AnyViewMut),
    values: Option<(AnyView, AnyViewMut)>,
    offsets: AnyViewMut,
    buckets: AnyBuckets,
) -> Result<()> {
    let (key, len, offset_count) = (keys.0.item(), keys.0.len(), offsets.len());
    let value_bytes = values.as_ref().map_or(0, |(values, _)| values.item().size());
    let [keys, split_keys] = moved(["keys", "split_keys"], keys, len)?;
    let [values, split_values] =
        values.map_or(Ok([Operand::ABSENT; 2]), |it| moved(["values", "split_values"], it, len))?;
    let bucket_of = match buckets {
        AnyBuckets::Function(function) => BucketOf::Function(
            function.checked(&[key], ElementType::U32)?.bind(stream)?,
            key.layout(),
        ),
        AnyBuckets::Bits(bits) => {
            let width = key.word("keys")?.bits();
            if bits.start > bits.end || bits.end > width || bits.len() > 32 {
                let problem = format!("{bits:?} must be at most 32 of a key's {width} bits");
                return Err(Error::invalid("bits", problem));
            }
            check_length("offsets", offset_count, (1 << bits.len()) + 1)?;
            BucketOf::Bits(bits)
        }
    };
    let Some(Ok(last_bucket)) = offset_count.checked_sub(2).map(u32::try_from) else {
        let problem =
            format!("has length {offset_count}, but needs one more than 1 to 2^32 buckets");
        return Err(Error::invalid("offsets", problem));
    };
    let (key_bytes, offset_bytes) = (key.size(), offsets.item().index_up_to("offsets", len)?);
    let job = Split { bucket_of, last_bucket, len, key_bytes, value_bytes, offset_bytes };
    stream.submit(job, [keys, values, split_keys, split_values, offsets.into_write("offsets")])
}

/// Checks an input of `len` items and its output, and gives their operands.
fn moved<'a>(
    [from, to]: [&'static str; 2],
    (input, output): (AnyView<'a>, AnyViewMut<'a>),
    len: usize,
) -> Result<[Operand<'a>; 2]> {
    input.item().at_most(from, MOST_ITEM_BYTES)?;
    output.item().like(to, from, input.item())?;
    check_length(from, input.len(), len)?;
    check_length(to, output.len(), len)?;
    Ok([input.to_read(from), output.into_write(to)])
}

#[allow(clippy::large_enum_variant, reason = "a box would be an allocation in each call")]
pub(super) enum BucketOf {
    Bits(Range<u32>),
    /// With the keys' layout.
    Function(BoundFunction<MapLoop>, Layout),
}

/// A split without its types and arrays.
pub(super) struct Split {
    pub bucket_of: BucketOf,
    pub last_bucket: u32,
    pub len: usize,
    pub key_bytes: usize,
    /// Zero if there are no values.
    pub value_bytes: usize,
    pub offset_bytes: usize,
}

/// A stable split by one digit of the bucket numbers. `P` points to keys and values.
#[derive(Clone, Copy)]
pub(super) struct Pass<P> {
    pub from: [P; 2],
    pub to: [P; 2],
    pub shift: u32,
}

impl Split {
    /// The fewest digits of up to `most_bits` that hold a bucket number, and the bits of each.
    pub fn digits(&self, most_bits: u32) -> (u32, u32) {
        let bits = u32::BITS - self.last_bucket.leading_zeros();
        let digits = bits.div_ceil(most_bits).max(1);
        (digits, bits.div_ceil(digits))
    }

    /// The sizes of the spare keys and values that a split in so many passes needs.
    pub fn spare_bytes(&self, passes: u32) -> [usize; 2] {
        let len = if passes > 1 { self.len } else { 0 };
        [self.key_bytes, self.value_bytes].map(|bytes| (len * bytes).next_multiple_of(256))
    }
}

/// From the least significant digit up, alternating so that the last pass writes the output.
pub(super) fn passes<P: Copy>(
    (digits, digit_bits): (u32, u32),
    input: [P; 2],
    spare: [P; 2],
    output: [P; 2],
) -> impl Iterator<Item = Pass<P>> {
    let written_by = move |digit: u32| if (digits - digit) % 2 == 1 { output } else { spare };
    (0..digits).map(move |digit| Pass {
        from: digit.checked_sub(1).map_or(input, written_by),
        to: written_by(digit),
        shift: digit * digit_bits,
    })
}

impl Job<5> for Split {
    const NAME: &str = "split";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; 5]) -> Result<()> {
        cpu::split(cpu, self, operands)
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 5]) -> Result<()> {
        // SAFETY: the operands have the lengths and widths that the job records.
        unsafe { cuda::split(gpu, self, operands) }
    }
}
