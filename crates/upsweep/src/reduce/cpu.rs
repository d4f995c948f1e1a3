use super::Plan;
use crate::cpu::Cpu;
use crate::{Error, Result};

pub(super) unsafe fn reduce(
    _: &mut Cpu,
    _: &Plan,
    _input: *const u8,
    _output: *mut u8,
    _len: usize,
) -> Result<()> {
    Err(Error::Unavailable { reason: "reduce has no CPU back end".to_owned() })
}
