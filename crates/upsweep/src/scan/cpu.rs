use super::Plan;
use crate::cpu::Cpu;
use crate::{Error, Result};

pub(super) unsafe fn scan(
    _: &mut Cpu,
    _: &Plan,
    _input: *const u8,
    _output: *mut u8,
    _len: usize,
) -> Result<()> {
    Err(Error::Unavailable { reason: "scan has no CPU back end".to_owned() })
}
