//! Holds a thread's floating-point unit to IEEE 754's defaults while it works for us.
//!
//! Loading a library that was built with `-ffast-math` makes a thread, and those that it starts,
//! flush subnormals to zero. Our results would then differ from a GPU's.

/// Rounding to nearest with subnormals, until this drops and restores the thread's own mode.
pub(crate) struct StandardFloats {
    own: usize,
}

impl StandardFloats {
    #[inline]
    pub fn enter() -> Self {
        let own = control::read();
        if own & control::DEPARTURES != 0 {
            control::write(own & !control::DEPARTURES);
        }
        Self { own }
    }
}

impl Drop for StandardFloats {
    #[inline]
    fn drop(&mut self) {
        if self.own & control::DEPARTURES != 0 {
            control::write(self.own);
        }
    }
}

#[cfg(all(target_arch = "x86_64", not(miri)))]
mod control {
    use std::arch::asm;

    /// MXCSR's bits for flushing results, for the rounding, and for flushing operands.
    pub const DEPARTURES: usize = 0x8000 | 0x6000 | 0x40;

    #[inline]
    pub fn read() -> usize {
        let mut word = 0u32;
        // SAFETY: it writes only `word`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut word, options(nostack, preserves_flags)) };
        word as usize
    }

    pub fn write(word: usize) {
        let word = word as u32;
        // SAFETY: it is the mode that Rust assumes, or the one that the thread came with.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const word, options(nostack)) };
    }
}

#[cfg(all(target_arch = "aarch64", not(miri)))]
mod control {
    use std::arch::asm;

    /// FPCR's bits for flushing, for the rounding, and for flushing halves.
    pub const DEPARTURES: usize = 1 << 24 | 3 << 22 | 1 << 19;

    #[inline]
    pub fn read() -> usize {
        let word;
        // SAFETY: it only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) word, options(nostack, preserves_flags)) };
        word
    }

    pub fn write(word: usize) {
        // SAFETY: it is the mode that Rust assumes, or the one that the thread came with.
        unsafe { asm!("msr fpcr, {}", in(reg) word, options(nostack)) };
    }
}

#[cfg(any(miri, not(any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod control {
    pub const DEPARTURES: usize = 0;

    pub fn read() -> usize {
        0
    }

    pub fn write(_: usize) {}
}

#[cfg(test)]
mod tests {
    use super::control;
    use crate::{Device, Op, scan};

    #[test]
    fn a_thread_that_flushes_subnormals_gets_the_known_sums() {
        let (items, mut sums) = (vec![f32::from_bits(1); 1 << 20], vec![0.0f32; 1 << 20]);
        let standard = control::read();
        control::write(standard | control::DEPARTURES);
        // Its threads inherit the mode.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let stream = Device::cpu_with_pool(pool.into()).stream().unwrap();
        scan::inclusive(&stream, &items, &mut sums, Op::Add).unwrap();
        let afterwards = control::read();
        control::write(standard);
        assert!(sums.into_iter().map(f32::to_bits).eq(1..=1 << 20));
        assert_eq!(afterwards & control::DEPARTURES, control::DEPARTURES);
    }
}
