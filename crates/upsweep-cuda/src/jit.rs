//! The driver's own compiler and linker.

use std::ffi::{CStr, CString, c_int, c_uint, c_void};
use std::ptr::{null_mut, without_provenance_mut};

use crate::driver::call;
use crate::{Context, Error, Result};

const LOG_BYTES: usize = 64 << 10;

/// The options of one run, in the driver's form, with room for its logs.
pub(crate) struct JitRun {
    names: Vec<c_int>,
    values: Vec<*mut c_void>,
    /// Errors, then other messages. The last byte of each stays a terminator.
    logs: [Vec<u8>; 2],
}

impl JitRun {
    pub fn new(options: &[(i32, usize)]) -> Self {
        // The option that gives a log's size is the next one.
        const ERROR_LOG: c_int = 5;
        const INFO_LOG: c_int = 3;
        let (mut names, mut values): (Vec<_>, Vec<_>) =
            options.iter().map(|&(name, value)| (name, without_provenance_mut(value))).unzip();
        let logs = [ERROR_LOG, INFO_LOG].map(|name| {
            let mut log = vec![0u8; LOG_BYTES + 1];
            names.extend([name, name + 1]);
            values.extend([log.as_mut_ptr().cast(), without_provenance_mut(LOG_BYTES)]);
            log
        });
        Self { names, values, logs }
    }

    /// The count and the arrays, which stay valid until `finish`.
    pub fn options(&mut self) -> (c_uint, *mut c_int, *mut *mut c_void) {
        (self.names.len() as c_uint, self.names.as_mut_ptr(), self.values.as_mut_ptr())
    }

    /// Adds the log to a success, or makes it the error if the code was at fault.
    pub fn finish<T>(self, name: &str, result: Result<T>) -> Result<(T, String)> {
        // Invalid image, no binary for this GPU, invalid PTX, PTX too new, invalid source.
        const BAD_CODE: [i32; 5] = [200, 209, 218, 222, 300];
        let [errors, notes] = self.logs.map(|log| {
            CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy().into_owned()
        });
        let failure = |log| Err(Error::Compile { name: name.to_owned(), log });
        match result {
            Ok(value) => Ok((value, notes)),
            Err(_) if !errors.is_empty() => failure(errors),
            Err(error) if error.code().is_some_and(|code| BAD_CODE.contains(&code)) => {
                failure(error.to_string())
            }
            Err(error) => Err(error),
        }
    }
}

impl Context {
    /// Links (`CUjitInputType`, code) inputs into a cubin, and gives the log too.
    ///
    /// # Safety
    /// As for [`crate::Module::load_with`].
    pub unsafe fn link(
        &self,
        inputs: &[(i32, &[u8])],
        options: &[(i32, usize)],
    ) -> Result<(Vec<u8>, String)> {
        const PTX: c_int = 1;
        let _current = self.enter_relaxed()?;
        let driver = self.driver;
        let (mut run, mut linker) = (JitRun::new(options), null_mut());
        let (count, names, values) = run.options();
        // SAFETY: `linker` is writable, and `run` outlives it.
        unsafe { call!(driver, cuLinkCreate_v2(count, names, values, &mut linker)) }?;

        let add = |(index, &(kind, code)): (usize, &(i32, &[u8]))| {
            let name = CString::new(format!("input {index}")).unwrap_or_default();
            let mut terminated = [code, &[0]].concat();
            let (data, size) =
                (terminated.as_mut_ptr().cast(), code.len() + usize::from(kind == PTX));
            // SAFETY: text is terminated, the driver copies it, and the caller vouches for binaries.
            unsafe {
                call!(
                    driver,
                    cuLinkAddData_v2(
                        linker,
                        kind,
                        data,
                        size,
                        name.as_ptr(),
                        0,
                        null_mut(),
                        null_mut()
                    )
                )
            }
        };
        let linked = inputs.iter().enumerate().try_for_each(add).and_then(|()| {
            let (mut cubin, mut size) = (null_mut(), 0);
            // SAFETY: the outputs are writable, and describe bytes that live as long as the linker.
            unsafe {
                call!(driver, cuLinkComplete(linker, &mut cubin, &mut size))?;
                Ok(std::slice::from_raw_parts(cubin.cast::<u8>(), size).to_vec())
            }
        });
        // SAFETY: the linker is ours.
        unsafe { (driver.cuLinkDestroy)(linker) };
        run.finish("the linked code", linked)
    }
}
