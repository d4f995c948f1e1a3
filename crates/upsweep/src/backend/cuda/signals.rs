//! The host's side of `signals.cuh`.

use super::{Address, DeviceMemory};
use crate::base::mirrored;

/// Each counter has a cache line of its own, because it is polled or updated by every block.
const LINE_BYTES: usize = 128;
const COUNTER_BYTES: usize = 2 * LINE_BYTES;

mirrored! {
    /// `Signals` of `signals.cuh`.
    pub(crate) struct Signals {
        tickets: Address,
        arrivals: Address,
        slot_words: Address,
        slot_word_count: u64,
    }
}

impl Signals {
    /// The memory for `slot_words`, rounded up so that it seldom has to grow.
    pub(super) fn bytes(slot_words: usize) -> usize {
        (COUNTER_BYTES + slot_words * size_of::<u64>()).next_multiple_of(64 << 10)
    }

    pub(super) fn within(memory: &DeviceMemory) -> Self {
        Self {
            tickets: memory.address,
            arrivals: memory.address + LINE_BYTES as Address,
            slot_words: memory.address + COUNTER_BYTES as Address,
            slot_word_count: ((memory.bytes - COUNTER_BYTES) / size_of::<u64>()) as u64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::cuda::Gpu;
    use crate::base::{Op, Result};
    use crate::primitives::reduce;
    use crate::runtime::{Job, Operand};
    use crate::testing::{gpu_stream, random};

    /// Makes a stream believe that it has seen so many launches.
    struct SetLaunchCount(u32);

    impl Job<1> for SetLaunchCount {
        const NAME: &str = "test";

        fn run_on_cpu(
            &self,
            _: &mut crate::backend::cpu::Cpu,
            _: [crate::backend::cpu::HostArray; 1],
        ) -> Result<()> {
            unreachable!("signals exist only on a GPU")
        }

        unsafe fn run_on_cuda(&self, gpu: &mut Gpu, _: [Address; 1]) -> Result<()> {
            let (tickets, word) = (gpu.signals(0)?.tickets, u64::from(self.0) << 32);
            // SAFETY: both ends are one word, and the wait comes before `word` goes.
            unsafe { gpu.upload(&raw const word as Address, tickets, size_of::<u64>()) }?;
            gpu.stream.synchronize()
        }
    }

    #[test]
    #[ignore = "needs a GPU"]
    fn gpu_slots_do_not_become_valid_when_tags_wrap() {
        let stream = gpu_stream(false);
        let check = |len: usize, seed: u64| {
            let items = random::<u32>(len, seed);
            let expected = items.iter().fold(0u32, |sum, &item| sum.wrapping_add(item));
            assert_eq!(reduce::all(&stream, &items, Op::Add).unwrap(), expected);
        };
        // Many slots get tag 1, then rest while short launches take the count round to it again.
        check(1 << 22, 1);
        for quarter in 1..=4u32 {
            stream
                .submit(SetLaunchCount((quarter << 30).wrapping_sub(1)), [Operand::ABSENT])
                .unwrap();
            check(1, 2);
        }
        check(1 << 22, 3);
    }
}
