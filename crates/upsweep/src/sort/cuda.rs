use super::{Arrays, Plan};
use crate::cuda::{Address, DeviceLength, Gpu, KernelSpec, Target};
use crate::kernels::Coverage;
use crate::{Error, Result};

pub(super) unsafe fn sort(
    _: &mut Gpu,
    _: &Plan,
    _: Arrays<Address>,
    _: DeviceLength,
) -> Result<()> {
    Err(Error::Unavailable { reason: "sort has no GPU back end".to_owned() })
}

pub(crate) fn kernels(_: Target, _: Coverage) -> Vec<KernelSpec> {
    Vec::new()
}
