//! Rows and segments: the parts of an array that an algorithm treats one by one.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::backend::cuda::{Address, Gpu, Status};
use crate::base::error::Fault;
use crate::base::{Error, Index, Result, mirrored};
use crate::runtime::{AnyView, Operand, Pitched, View};

pub(crate) const BAD_OFFSETS: Fault =
    Fault::new("offsets fall, or run past the end of their array");

/// Cuts an array into parts that a call treats one by one: the rows of a [`Pitched`], which
/// converts into this, or the ranges between [offsets](Self::offsets).
///
/// Items that lie in no segment, such as the padding of rows, are ignored and left as they are.
#[derive(Clone, Copy, Debug)]
pub struct Segments<'a>(Description<'a>);

#[derive(Clone, Copy, Debug)]
enum Description<'a> {
    Rows(Pitched),
    Offsets(AnyView<'a>),
}

impl<'a> Segments<'a> {
    /// Segment `i` is `offsets[i]..offsets[i + 1]`, so there is one offset more than segments.
    ///
    /// Segments may be empty, and need not start at 0 or end with the array. Offsets are read when
    /// the call runs. If they fall or run past the array's end, it gives [`Error::InvalidData`].
    pub fn offsets<I: Index>(offsets: impl Into<View<'a, I>>) -> Self {
        Self::dynamic_offsets(AnyView::new(offsets))
    }

    /// [`Self::offsets`] for a [dynamic](crate::dynamic) call.
    pub fn dynamic_offsets(offsets: AnyView<'a>) -> Self {
        Self(Description::Offsets(offsets))
    }

    /// How many there are, empty ones included.
    pub(crate) fn count(self) -> usize {
        match self.0 {
            Description::Rows(rows) => rows.height(),
            Description::Offsets(view) => view.len().saturating_sub(1),
        }
    }

    pub(crate) fn rows(self) -> Option<Pitched> {
        if let Description::Rows(rows) = self.0 { Some(rows) } else { None }
    }

    /// The segments of an array of `len` items, and the operand that holds their offsets. Rows
    /// without items are left out.
    pub(crate) fn resolve(self, len: usize) -> Result<(Segmentation, Operand<'a>)> {
        let offsets = match self.0 {
            Description::Rows(rows) if rows.span() > len => {
                let problem = format!("span {} items, but the array has {len}", rows.span());
                return Err(Error::invalid("the rows", problem));
            }
            Description::Rows(rows) => {
                let (count, width) =
                    if rows.span() == 0 { (0, 0) } else { (rows.height(), rows.width()) };
                let cuts = Cuts::Rows { width, pitch: rows.pitch() };
                return Ok((Segmentation { count, len, longest: width, cuts }, Operand::ABSENT));
            }
            Description::Offsets(offsets) => offsets,
        };
        let (bytes, operand) =
            (offsets.item().index_into("offsets", len)?, offsets.to_read("offsets"));
        let count = offsets.len().checked_sub(1).ok_or_else(|| {
            Error::invalid("offsets", "are empty, but must number one more than the segments")
        })?;
        Ok((Segmentation { count, len, longest: len, cuts: Cuts::Offsets { bytes } }, operand))
    }
}

impl From<Pitched> for Segments<'_> {
    fn from(rows: Pitched) -> Self {
        Self(Description::Rows(rows))
    }
}

/// A job's record of its segments, without the borrow.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segmentation {
    pub count: usize,
    /// The length of the array.
    pub len: usize,
    /// No segment has more items.
    pub longest: usize,
    pub cuts: Cuts,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cuts {
    Rows { width: usize, pitch: usize },
    Offsets { bytes: usize },
}

impl Segmentation {
    /// The lengths that a segment may have, as far as is known without reading offsets.
    pub fn lengths(self) -> Range<usize> {
        match self.cuts {
            Cuts::Rows { width, .. } => width..width + 1,
            Cuts::Offsets { .. } => 0..self.longest + 1,
        }
    }

    /// Whether every item is known to lie in a segment.
    pub fn covers_array(self) -> bool {
        matches!(self.cuts, Cuts::Rows { width, .. } if width * self.count == self.len)
    }

    /// The segments on the CPU, once their offsets are checked. `offsets` is the operand that came
    /// with `self`.
    pub fn on_host(self, offsets: &[u8]) -> Result<HostSegments<'_>> {
        fn are_valid<I: Copy + Into<u64>>(offsets: &[I], len: usize) -> bool {
            // Without an early exit, so that it vectorises.
            let pairs = offsets.iter().zip(&offsets[1..]);
            pairs.fold(true, |rising, (&start, &end)| rising & (start.into() <= end.into()))
                && offsets[offsets.len() - 1].into() <= len as u64
        }
        let segments = match self.cuts {
            Cuts::Rows { width, pitch } => Some(HostSegments::Rows { width, pitch }),
            Cuts::Offsets { bytes: 4 } => {
                let offsets = &bytemuck::cast_slice(offsets)[..=self.count];
                are_valid(offsets, self.len).then_some(HostSegments::NarrowOffsets(offsets))
            }
            Cuts::Offsets { .. } => {
                let offsets = &bytemuck::cast_slice(offsets)[..=self.count];
                are_valid(offsets, self.len).then_some(HostSegments::WideOffsets(offsets))
            }
        };
        segments.ok_or_else(|| BAD_OFFSETS.into())
    }

    /// The segments for a kernel. `offsets` is the operand that came with `self`.
    pub fn on_device(self, gpu: &Gpu, offsets: Address) -> Result<DeviceSegments> {
        let (offset_bytes, width, pitch) = match self.cuts {
            Cuts::Rows { width, pitch } => (0, width as u64, pitch as u64),
            Cuts::Offsets { bytes } => (bytes as u64, 0, 0),
        };
        let (count, length) = (self.count as u64, self.len as u64);
        let bad_offsets = gpu.status(BAD_OFFSETS)?;
        Ok(DeviceSegments { count, length, offsets, offset_bytes, width, pitch, bad_offsets })
    }
}

/// Segments that ascend and lie within their array.
#[derive(Clone, Copy)]
pub(crate) enum HostSegments<'a> {
    Rows { width: usize, pitch: usize },
    NarrowOffsets(&'a [u32]),
    WideOffsets(&'a [u64]),
}

impl HostSegments<'_> {
    #[inline]
    pub fn range(self, segment: usize) -> Range<usize> {
        match self {
            Self::Rows { width, pitch } => segment * pitch..segment * pitch + width,
            Self::NarrowOffsets(at) => at[segment] as usize..at[segment + 1] as usize,
            Self::WideOffsets(at) => at[segment] as usize..at[segment + 1] as usize,
        }
    }

    /// Where a segment starts. For offsets, the one after the last starts where that ends.
    #[inline]
    pub fn start(self, segment: usize) -> usize {
        match self {
            Self::Rows { pitch, .. } => segment * pitch,
            Self::NarrowOffsets(at) => at[segment] as usize,
            Self::WideOffsets(at) => at[segment] as usize,
        }
    }

    /// How many of the first `count` segments start before item `index`.
    pub fn starting_before(self, index: usize, count: usize) -> usize {
        match self {
            Self::Rows { pitch, .. } => index.div_ceil(pitch.max(1)).min(count),
            Self::NarrowOffsets(at) => at[..count].partition_point(|&it| (it as usize) < index),
            Self::WideOffsets(at) => at[..count].partition_point(|&it| (it as usize) < index),
        }
    }
}

mirrored! {
    /// `Segments` of `segments.cuh`.
    #[derive(Zeroable)]
    pub(crate) struct DeviceSegments {
        count: u64,
        length: u64,
        offsets: Address,
        offset_bytes: u64,
        width: u64,
        pitch: u64,
        bad_offsets: Status,
    }
}

/// The segments of an array, and the *queries* into them: a gather's indices or a search's needles.
/// The first segment takes the first `per_segment` queries, and so on.
#[derive(Clone, Copy)]
pub(crate) struct SegmentQueries {
    pub segmentation: Segmentation,
    /// At least one.
    per_segment: usize,
}

impl SegmentQueries {
    /// For `count` queries, which a message calls `name`, into an array of `len` items. Without
    /// segments, that array is one.
    pub fn new<'a>(
        segments: Option<Segments<'a>>,
        len: usize,
        (name, count): (&'static str, usize),
    ) -> Result<(Self, Operand<'a>)> {
        let segments = segments.map_or_else(|| Pitched::dense(len, 1).map(Segments::from), Ok)?;
        let (mut segmentation, offsets) = segments.resolve(len)?;
        // Rows without items still take their queries.
        segmentation.count = segments.count();
        if !count.is_multiple_of(segmentation.count) {
            let problem = format!(
                "has {count} items, which {} segments cannot share equally",
                segmentation.count
            );
            return Err(Error::invalid(name, problem));
        }
        let per_segment = (count / segmentation.count.max(1)).max(1);
        Ok((Self { segmentation, per_segment }, offsets))
    }

    /// Cuts a range of the queries by segment, and gives each part with its segment's items.
    pub fn parts(
        self,
        segments: HostSegments,
        items: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let numbers = items.start / self.per_segment..items.end.div_ceil(self.per_segment);
        numbers.map(move |number| {
            let own = items.start.max(number * self.per_segment)
                ..items.end.min((number + 1) * self.per_segment);
            let segment = segments.range(number);
            (own, if segment.is_empty() { 0..0 } else { segment })
        })
    }

    pub fn on_device(self, gpu: &Gpu, offsets: Address) -> Result<DeviceQueries> {
        Ok(DeviceQueries {
            segments: self.segmentation.on_device(gpu, offsets)?,
            per_segment: self.per_segment as u64,
        })
    }
}

mirrored! {
    /// `SegmentQueries` of `segments.cuh`.
    pub(crate) struct DeviceQueries {
        segments: DeviceSegments,
        per_segment: u64,
    }
}
