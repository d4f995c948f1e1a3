use super::{Arrays, Plan};
use crate::cpu::Cpu;
use crate::{Error, Result};

pub(super) unsafe fn sort(_: &mut Cpu, _: &Plan, _: Arrays<*mut u8>, _len: usize) -> Result<()> {
    Err(Error::Unavailable { reason: "sort has no CPU back end".to_owned() })
}
