//! A bucket function whose kernels are built in, so that the CUDPP look-alike needs no NVRTC. Not
//! part of the stable API.

use std::num::NonZeroU32;

use bytemuck::NoUninit;

use super::Buckets;
use crate::parts::Custom;

/// The bucket `(key >> shift & mask) % modulus / divisor`. Without a modulus, nothing is reduced.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct Quotient {
    /// Taken modulo 32.
    pub shift: u32,
    pub mask: u32,
    pub modulus: Option<NonZeroU32>,
    pub divisor: NonZeroU32,
}

impl Quotient {
    pub(crate) const SOURCE: &str = "
        using Item = unsigned;
        struct Function {
            unsigned shift, mask, modulus, divisor;
            unsigned operator()(Item key) const {
                unsigned bits = key >> shift % 32 & mask;
                return (modulus ? bits % modulus : bits) / divisor;
            }
        };";

    fn function(self) -> Custom<impl Fn(u32) -> u32 + Send + Sync> {
        let bucket = move |key: u32| {
            let bits = key.wrapping_shr(self.shift) & self.mask;
            self.modulus.map_or(bits, |modulus| bits % modulus) / self.divisor
        };
        // SAFETY: the snippet reads only its key and its fields, and divides by no zero.
        unsafe { Custom::new(bucket).with_cuda(Self::SOURCE, self) }
    }
}

impl From<Quotient> for Buckets<u32> {
    fn from(quotient: Quotient) -> Self {
        (&quotient.function()).into()
    }
}
