//! A context's settings. The numbers are the driver's enums, which it checks.

use std::ops::RangeInclusive;

use crate::driver::call;
use crate::{Context, Result};

impl Context {
    /// Waits for all work in the context.
    pub fn synchronize(&self) -> Result<()> {
        let _current = self.enter_relaxed()?;
        // SAFETY: the context is current.
        unsafe { call!(self.driver, cuCtxSynchronize()) }
    }

    /// Reads a `CUlimit`.
    pub fn limit(&self, limit: i32) -> Result<usize> {
        let _current = self.enter_relaxed()?;
        let mut value = 0;
        // SAFETY: `value` is writable.
        unsafe { call!(self.driver, cuCtxGetLimit(&mut value, limit)) }?;
        Ok(value)
    }

    /// Sets a `CUlimit`.
    pub fn set_limit(&self, limit: i32, value: usize) -> Result<()> {
        let _current = self.enter_relaxed()?;
        // SAFETY: the context is current.
        unsafe { call!(self.driver, cuCtxSetLimit(limit, value)) }
    }

    /// The `CUfunc_cache`.
    pub fn cache_config(&self) -> Result<i32> {
        let _current = self.enter()?;
        let mut config = 0;
        // SAFETY: `config` is writable.
        unsafe { call!(self.driver, cuCtxGetCacheConfig(&mut config)) }?;
        Ok(config)
    }

    /// Sets the `CUfunc_cache`.
    pub fn set_cache_config(&self, config: i32) -> Result<()> {
        let _current = self.enter_relaxed()?;
        // SAFETY: the context is current.
        unsafe { call!(self.driver, cuCtxSetCacheConfig(config)) }
    }

    /// The `CUsharedconfig` in effect.
    pub fn shared_config(&self) -> Result<i32> {
        let _current = self.enter()?;
        let mut config = 0;
        // SAFETY: `config` is writable.
        unsafe { call!(self.driver, cuCtxGetSharedMemConfig(&mut config)) }?;
        Ok(config)
    }

    /// Asks for a `CUsharedconfig`.
    pub fn set_shared_config(&self, config: i32) -> Result<()> {
        let _current = self.enter_relaxed()?;
        // SAFETY: the context is current.
        unsafe { call!(self.driver, cuCtxSetSharedMemConfig(config)) }
    }

    /// Streams' priorities, from the most urgent to the least.
    pub fn stream_priorities(&self) -> Result<RangeInclusive<i32>> {
        let _current = self.enter()?;
        let (mut least, mut most) = (0, 0);
        // SAFETY: the outputs are writable.
        unsafe { call!(self.driver, cuCtxGetStreamPriorityRange(&mut least, &mut most)) }?;
        Ok(most..=least)
    }

    /// Whether this context's kernels could use the memory of `peer`.
    pub fn can_access_peer(&self, peer: &Self) -> Result<bool> {
        let _current = self.enter()?;
        let mut can = 0;
        // SAFETY: `can` is writable.
        unsafe { call!(self.driver, cuDeviceCanAccessPeer(&mut can, self.device, peer.device)) }?;
        Ok(can != 0)
    }

    /// Lets this context's kernels use the memory of `peer`, or stops that. Repeating is harmless.
    pub fn set_peer_access(&self, peer: &Self, enabled: bool) -> Result<()> {
        const ALREADY_SO: [Option<i32>; 2] = [Some(704), Some(705)];
        let _current = self.enter_relaxed()?;
        // SAFETY: both contexts are alive.
        let result = unsafe {
            if enabled {
                call!(self.driver, cuCtxEnablePeerAccess(peer.raw(), 0))
            } else {
                call!(self.driver, cuCtxDisablePeerAccess(peer.raw()))
            }
        };
        result.or_else(|error| if ALREADY_SO.contains(&error.code()) { Ok(()) } else { Err(error) })
    }
}
