use super::Plan;
use crate::cuda::{Address, DeviceLength, Gpu, KernelSpec, Target};
use crate::kernels::Coverage;
use crate::{Error, Result};

pub(super) unsafe fn scan(
    _: &mut Gpu,
    _: &Plan,
    _: Address,
    _: Address,
    _: DeviceLength,
) -> Result<()> {
    Err(Error::Unavailable { reason: "scan has no GPU back end".to_owned() })
}

pub(crate) fn kernels(_: Target, _: Coverage) -> Vec<KernelSpec> {
    Vec::new()
}
