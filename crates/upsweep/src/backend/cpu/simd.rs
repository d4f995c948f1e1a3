//! The choice of instruction set.

/// An instruction set that this CPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Simd {
    /// What every processor of the architecture has: SSE2 on x86-64, and NEON on Arm.
    Portable,
    Avx2,
    Avx512,
}

impl Simd {
    /// The levels that this CPU supports, the best one last.
    pub fn supported() -> impl Iterator<Item = Self> {
        [Self::Portable, Self::Avx2, Self::Avx512].into_iter().filter(|level| level.is_supported())
    }

    /// The best supported level, up to the one that `UPSWEEP_SIMD` names.
    pub fn best() -> Self {
        let highest = match std::env::var("UPSWEEP_SIMD").as_deref() {
            Ok("portable") => Self::Portable,
            Ok("avx2") => Self::Avx2,
            _ => Self::Avx512,
        };
        Self::supported().filter(|&level| level <= highest).last().unwrap_or(Self::Portable)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Portable if cfg!(target_arch = "aarch64") => "NEON",
            Self::Portable => "portable",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        }
    }

    /// Runs `body` with this level's instructions enabled, so that its loops are vectorised for
    /// them. Mark it `#[inline(always)]`: only code that is inlined gets them.
    #[inline(always)]
    pub fn vectorize<R>(self, body: impl FnOnce() -> R) -> R {
        match self {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: levels come from `supported`.
            Self::Avx512 => unsafe { with_avx512(body) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: a level exists only if `supported` found its instructions.
            Self::Avx2 => unsafe { with_avx2(body) },
            _ => with_baseline(body),
        }
    }

    fn is_supported(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => {
                is_x86_feature_detected!("avx2")
                    && is_x86_feature_detected!("bmi1")
                    && is_x86_feature_detected!("bmi2")
                    && is_x86_feature_detected!("f16c")
                    && is_x86_feature_detected!("fma")
                    && is_x86_feature_detected!("lzcnt")
                    && is_x86_feature_detected!("popcnt")
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                Self::Avx2.is_supported()
                    && is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("avx512dq")
                    && is_x86_feature_detected!("avx512vl")
            }
            #[cfg(not(target_arch = "x86_64"))]
            _ => false,
        }
    }
}

/// Out of line, as the other levels are. Inlined, bodies that differ only in a constant get merged,
/// and their loops no longer vectorise.
#[inline(never)]
fn with_baseline<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// [`Simd::vectorize`] for a body that is written for AVX2 alone.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2,f16c,fma,lzcnt,popcnt")]
pub(crate) fn with_avx2<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// [`Simd::vectorize`] for a body that is written for AVX-512 alone.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512dq,avx512vl,bmi1,bmi2,lzcnt,popcnt")]
pub(crate) fn with_avx512<R>(body: impl FnOnce() -> R) -> R {
    body()
}
