//! The untyped entry of the strided copy, and its job.

use super::walk::{Axis, INPUT, OUTPUT, Walk};
use super::{Layout, cpu, cuda};
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::Result;
use crate::runtime::{AnyView, AnyViewMut, Job, Stream};

/// [`axis::copy`](super::copy).
pub fn copy_strided(
    stream: &Stream,
    (input, from): (AnyView, &Layout),
    (output, to): (AnyViewMut, &Layout),
) -> Result<()> {
    output.item().like("output", "input", input.item())?;
    to.check_output(from)?;
    from.check_within("input", input.len())?;
    to.check_within("output", output.len())?;
    let (input, output) = (input.slice(0..from.span())?, output.first(to.span())?);
    let job = StridedCopy::new([from, to], input.item().size());
    let output = if to.span() == to.len() {
        output.into_write("output")
    } else {
        output.into_update("output")
    };
    stream.submit(job, [input.to_read("input"), output])
}

/// A copy of bytes, whose fastest axis is a *piece* of adjacent ones.
pub(crate) struct StridedCopy {
    /// In bytes. `None` if there are no items.
    walk: Option<Walk>,
    spans: [usize; 2],
}

impl StridedCopy {
    /// The layouts have one shape and lie within their arrays, and that of the output has no overlap.
    pub fn new(layouts: [&Layout; 2], item_bytes: usize) -> Self {
        let size = item_bytes as isize;
        let walk = (!layouts[INPUT].is_empty()).then(|| {
            let axes = (0..layouts[INPUT].shape().len())
                .map(|axis| Axis::of(layouts, axis))
                .filter(|it| it.len > 1);
            let axes = axes.map(|axis| Axis { strides: axis.strides.map(|it| it * size), ..axis });
            let item = Axis { len: item_bytes, strides: [1; 2] };
            Walk::new(axes.chain([item]), layouts.map(|it| it.origin() * size), |it| {
                it.distance(OUTPUT)
            })
        });
        Self { walk, spans: layouts.map(|it| it.span() * item_bytes) }
    }
}

/// A copy in the widest words that its arrays allow.
pub(super) struct Words {
    pub bytes: usize,
    /// In words, with the output's fastest axis first.
    pub walk: Walk,
}

impl Words {
    fn new(mut walk: Walk, addresses: [u64; 2]) -> Self {
        let piece = if walk.fastest().strides == [1; 2] { walk.take(0).len } else { 1 };
        let distances =
            walk.axes.iter().flat_map(|it| it.strides).chain(walk.origins).map(|it| it as u64);
        let bytes = 1
            << distances
                .chain(addresses)
                .fold(piece as u64 | 16, |all, it| all | it)
                .trailing_zeros();
        let in_words = |distances: [isize; 2]| distances.map(|it| it / bytes as isize);
        let axes = walk.axes.iter().map(|axis| Axis { strides: in_words(axis.strides), ..*axis });
        let axes = axes.chain([Axis { len: piece / bytes, strides: [1; 2] }]);
        Self { bytes, walk: Walk::new(axes, in_words(walk.origins), |it| it.distance(OUTPUT)) }
    }

    /// The input's fastest axis, unless that is the output's too.
    pub fn transposed_axis(&self) -> Option<usize> {
        let axes = &self.walk.axes;
        (0..axes.len()).min_by_key(|&axis| axes[axis].distance(INPUT)).filter(|&axis| axis > 0)
    }
}

impl Job<2> for StridedCopy {
    const NAME: &str = "strided copy";

    fn run_on_cpu(&self, cpu: &mut Cpu, [input, output]: [HostArray; 2]) -> Result<()> {
        let Some(walk) = self.walk.clone() else { return Ok(()) };
        let arrays = [input.shared(self.spans[INPUT]), output.shared(self.spans[OUTPUT])];
        // SAFETY: the layouts lie within the arrays, and no two outputs meet.
        unsafe {
            cpu::copy(cpu, Words::new(walk, arrays.map(|it| it.get().addr() as u64)), arrays)
        };
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 2]) -> Result<()> {
        let Some(walk) = self.walk.clone() else { return Ok(()) };
        // SAFETY: the layouts lie within the arrays, and no two outputs meet.
        unsafe { cuda::copy(gpu, Words::new(walk, arrays), arrays) }
    }
}
