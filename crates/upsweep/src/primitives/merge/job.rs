//! The untyped entries of the merge and the set operations, and their job.

use super::cuts::{Inputs, Segmented};
use super::{Options, SetOperation, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::element::{with_word, write_index};
use crate::base::error::check_length;
use crate::base::key_map::KeyMap;
use crate::base::length::Length;
use crate::base::{Error, Result};
use crate::parts::segments::{Cuts, Segmentation, Segments};
use crate::runtime::{AnyView, AnyViewMut, Job, Operand, Stream};

const MOST_VALUE_BYTES: usize = 16;
pub(super) const OPERANDS: usize = 10;

/// [`merge::keys`](super::keys), or with `values` [`merge::pairs`](super::pairs). The left and the
/// right input come with their output.
pub fn merge(
    stream: &Stream,
    (keys, merged_keys): ([AnyView; 2], AnyViewMut),
    values: Option<([AnyView; 2], AnyViewMut)>,
    options: Options,
) -> Result<()> {
    let (mut job, mut operands) = Merge::new(keys, ("merged_keys", &merged_keys), options)?;
    let total = keys[0].len() + keys[1].len();
    let may_stop_short = job.lengths.iter().any(|length| length.is_stored())
        || job.segments.iter().flatten().any(|segments| !segments.covers_array());
    let output = |name, view| merged_output(name, view, total, may_stop_short);
    operands[4] = output("merged_keys", merged_keys)?;
    if let Some(([lefts, rights], merged)) = values {
        job.second_bytes = lefts.item().at_most("left_values", MOST_VALUE_BYTES)?;
        rights.item().like("right_values", "left_values", lefts.item())?;
        merged.item().like("merged_values", "left_values", lefts.item())?;
        check_length("left_values", lefts.len(), keys[0].len())?;
        check_length("right_values", rights.len(), keys[1].len())?;
        (operands[2], operands[3]) = (lefts.to_read("left_values"), rights.to_read("right_values"));
        operands[5] = output("merged_values", merged)?;
    }
    stream.submit(job, operands)
}

fn merged_output<'a>(
    name: &'static str,
    view: AnyViewMut<'a>,
    total: usize,
    may_stop_short: bool,
) -> Result<Operand<'a>> {
    check_length(name, view.len(), total)?;
    Ok(if may_stop_short { view.into_update(name) } else { view.into_write(name) })
}

/// [`merge::sets_into`](super::sets_into).
pub fn combine_sets(
    stream: &Stream,
    keys: [AnyView; 2],
    operation: SetOperation,
    output: AnyViewMut,
    count: AnyViewMut,
    options: Options,
) -> Result<()> {
    let (mut job, mut operands) = Merge::new(keys, ("output", &output), options)?;
    check_length("count", count.len(), options.counts())?;
    let most = operation.longest_result(keys[0].len(), keys[1].len());
    job.second_bytes = count.item().index_up_to("count", most)?;
    job.kept = Some(operation.into());
    (operands[4], operands[5]) = (output.into_update("output"), count.into_write("count"));
    stream.submit(job, operands)
}

/// Which keys a set operation keeps: a bit each for those of only the left input, of only the
/// right, and of both.
#[derive(Clone, Copy)]
pub(super) struct Kept(pub u8);

impl Kept {
    #[inline(always)]
    pub fn keeps(self, is_left: bool, is_right: bool) -> bool {
        (self.0 << 1) >> (u8::from(is_left) + 2 * u8::from(is_right)) & 1 == 1
    }
}

impl From<SetOperation> for Kept {
    fn from(operation: SetOperation) -> Self {
        Self(match operation {
            SetOperation::Union => 0b111,
            SetOperation::Intersection => 0b100,
            SetOperation::Difference => 0b001,
            SetOperation::SymmetricDifference => 0b011,
        })
    }
}

/// Its operands are both inputs' keys, their values, the output's keys, its values or counts, both
/// stored lengths, and both inputs' offsets.
pub(super) struct Merge {
    pub key_bytes: usize,
    pub map: KeyMap,
    pub lengths: [Length; 2],
    /// Equally many, and without gaps.
    pub segments: Option<[Segmentation; 2]>,
    pub output_len: usize,
    /// `None` for a merge.
    pub kept: Option<Kept>,
    /// The bytes of a value, or of the count.
    pub second_bytes: usize,
}

impl Merge {
    /// A merge of bare keys, with the operands of its inputs.
    fn new<'a>(
        [lefts, rights]: [AnyView<'a>; 2],
        (name, output): (&'static str, &AnyViewMut),
        options: Options<'a>,
    ) -> Result<(Self, [Operand<'a>; OPERANDS])> {
        let key = lefts.item().number("left_keys")?;
        rights.item().like("right_keys", "left_keys", lefts.item())?;
        output.item().like(name, "left_keys", lefts.item())?;
        let (left_length, left_stored) = options.left_length.resolve(lefts.len())?;
        let (right_length, right_stored) = options.right_length.resolve(rights.len())?;
        let (mut segments, mut offsets) = (None, [Operand::ABSENT; 2]);
        if let Some([left, right]) = options.segments {
            if left_length.is_stored() || right_length.is_stored() {
                return Err(Error::invalid("a length", "cannot be given with segments"));
            }
            if left.count() != right.count() {
                let problem = format!(
                    "number {} on the left, but {} on the right",
                    left.count(),
                    right.count()
                );
                return Err(Error::invalid("the segments", problem));
            }
            let (left, right) =
                (without_gaps(left, lefts.len())?, without_gaps(right, rights.len())?);
            (segments, offsets) = (Some([left.0, right.0]), [left.1, right.1]);
        }
        let job = Self {
            key_bytes: key.size(),
            map: KeyMap::new(key, options.order, options.float_order),
            lengths: [left_length, right_length],
            segments,
            output_len: output.len(),
            kept: None,
            second_bytes: 0,
        };
        let (lefts, rights, none) =
            (lefts.to_read("left_keys"), rights.to_read("right_keys"), Operand::ABSENT);
        let [left_offsets, right_offsets] = offsets;
        Ok((
            job,
            [
                lefts,
                rights,
                none,
                none,
                none,
                none,
                left_stored,
                right_stored,
                left_offsets,
                right_offsets,
            ],
        ))
    }
}

/// Segments of which each starts where the one before ends. Rows without items count too.
fn without_gaps(segments: Segments, len: usize) -> Result<(Segmentation, Operand)> {
    let (mut resolved, offsets) = segments.resolve(len)?;
    if let Cuts::Rows { width, pitch } = resolved.cuts {
        if pitch > width && resolved.count > 1 {
            let problem =
                format!("of a merge cannot have padding, but {width} items lie {pitch} apart");
            return Err(Error::invalid("the rows", problem));
        }
        (resolved.count, resolved.cuts) = (segments.count(), Cuts::Rows { width, pitch: width });
    }
    Ok((resolved, offsets))
}

impl Job<OPERANDS> for Merge {
    const NAME: &str = "merge or set operation";

    fn run_on_cpu(&self, cpu: &mut Cpu, operands: [HostArray; OPERANDS]) -> Result<()> {
        let [arrays @ .., left_stored, right_stored, left_offsets, right_offsets] = operands;
        let [lefts, rights, left_values, right_values, output, second] = arrays;
        let (segments, count) = match self.segments {
            Some([left, right]) => (
                Some([left.on_host(left_offsets.read())?, right.on_host(right_offsets.read())?]),
                left.count,
            ),
            None => (None, 1),
        };
        let left_len = self.lengths[0].read(left_stored.read());
        let right_len = self.lengths[1].read(right_stored.read());
        with_word!(self.key_bytes, W => {
            let (lefts, rights) = (&lefts.read::<W>()[..left_len], &rights.read::<W>()[..right_len]);
            let inputs = Segmented { all: Inputs { map: self.map, lefts, rights }, segments, count };
            if let Some(kept) = self.kept {
                let counts = second.write();
                // Without segments, only the end is wanted.
                cpu::combine(cpu, inputs, kept, output.write(), &mut |segment, start| {
                    write_index(counts, self.second_bytes, segments.map_or(0, |_| segment), start)
                })?;
            } else {
                let (bytes, values) = (self.second_bytes, [left_values.read(), right_values.read()]);
                cpu::merge(cpu, inputs, cpu::Values { inputs: values, bytes }, [output.write(), second.write()]);
            }
        });
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; OPERANDS]) -> Result<()> {
        // SAFETY: the operands have the widths and lengths that the job records.
        unsafe { cuda::merge(gpu, self, operands) }
    }
}
