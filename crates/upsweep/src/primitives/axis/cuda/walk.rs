//! The host's side of `walk.cuh`.

use bytemuck::Zeroable;

use crate::backend::cuda::Address;
use crate::base::{Error, Result, mirrored};
use crate::primitives::axis::MOST_AXES;
use crate::primitives::axis::walk::{Axis, INPUT, OUTPUT};

mirrored! {
    @Pod
    /// `Axis` of `walk.cuh`.
    #[derive(Zeroable)]
    pub(super) struct DeviceAxis {
        length: u64,
        strides: [i64; 2],
    }

    /// `Walk` of `walk.cuh`. Its origins are part of the arrays' addresses.
    #[derive(Zeroable)]
    pub(super) struct DeviceWalk {
        axes: [DeviceAxis; MOST_AXES + 1],
        axis_count: u64,
    }
}

impl From<Axis> for DeviceAxis {
    fn from(axis: Axis) -> Self {
        Self { length: axis.len as u64, strides: axis.strides.map(|it| it as i64) }
    }
}

impl FromIterator<Axis> for DeviceWalk {
    fn from_iter<I: IntoIterator<Item = Axis>>(axes: I) -> Self {
        let mut walk = Self::zeroed();
        for axis in axes {
            walk.axes[walk.axis_count as usize] = axis.into();
            walk.axis_count += 1;
        }
        walk
    }
}

/// The addresses of the `origins` in arrays whose items have these sizes.
pub(super) fn at_origins(
    arrays: [Address; 2],
    origins: [isize; 2],
    sizes: [usize; 2],
) -> [Address; 2] {
    [INPUT, OUTPUT].map(|side| arrays[side] + (origins[side] as usize * sizes[side]) as Address)
}

/// The blocks of a launch that has one for each of so many tiles.
pub(super) fn blocks(tiles: usize) -> Result<u32> {
    let refusal =
        |_| Error::invalid("the array", format!("needs {tiles} tiles; the most is 2^31 - 1"));
    i32::try_from(tiles).map(i32::cast_unsigned).map_err(refusal)
}
