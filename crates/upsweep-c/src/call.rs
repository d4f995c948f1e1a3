//! One call's stream, and the claims of its arrays.

use std::cell::RefCell;
use std::ops::Range;

use smallvec::SmallVec;
use upsweep::Stream;

use crate::array::{Array, Pair, upsweep_array};
use crate::handle;
use crate::memory::required;
use crate::objects::upsweep_stream;
use crate::status::*;

struct Claim {
    name: &'static str,
    addresses: Range<usize>,
    writes: bool,
}

/// Checks a call's arrays. Rust's borrows keep an output apart from all else; here this does.
#[derive(Default)]
pub(crate) struct Call<'a> {
    stream: Option<&'a Stream>,
    claims: RefCell<SmallVec<[Claim; 8]>>,
}

/// Runs the body of an exported function that works on a stream.
pub(crate) fn on_stream(
    stream: *const upsweep_stream,
    body: impl FnOnce(&Stream, &Call) -> Result,
) -> upsweep_status {
    guard(|| with_stream(stream, body))
}

pub(crate) fn with_stream<T>(
    stream: *const upsweep_stream,
    body: impl FnOnce(&Stream, &Call) -> Result<T>,
) -> Result<T> {
    let stream = handle::get(stream)?;
    body(stream.get(), &Call { stream: Some(stream.get()), ..Call::default() })
}

impl Call<'_> {
    pub(crate) fn input(&self, name: &'static str, given: Option<&upsweep_array>) -> Result<Array> {
        self.claim(name, given, false)
    }

    pub(crate) fn output(
        &self,
        name: &'static str,
        given: Option<&upsweep_array>,
    ) -> Result<Array> {
        self.claim(name, given, true)
    }

    pub(crate) fn optional_input(
        &self,
        name: &'static str,
        given: Option<&upsweep_array>,
    ) -> Result<Option<Array>> {
        given.map(|_| self.input(name, given)).transpose()
    }

    pub(crate) fn optional_output(
        &self,
        name: &'static str,
        given: Option<&upsweep_array>,
    ) -> Result<Option<Array>> {
        given.map(|_| self.output(name, given)).transpose()
    }

    pub(crate) fn pair(
        &self,
        [from, to]: [&'static str; 2],
        [input, output]: [Option<&upsweep_array>; 2],
    ) -> Result<Pair> {
        Ok(Pair(self.input(from, input)?, self.output(to, output)?))
    }

    /// Both may be null, but not only one.
    pub(crate) fn optional_pair(
        &self,
        names: [&'static str; 2],
        given: [Option<&upsweep_array>; 2],
    ) -> Result<Option<Pair>> {
        (given != [None; 2]).then(|| self.pair(names, given)).transpose()
    }

    fn claim(
        &self,
        name: &'static str,
        given: Option<&upsweep_array>,
        writes: bool,
    ) -> Result<Array> {
        let array = Array::new(name, required(name, given)?, self.stream)?;
        let (addresses, mut claims) = (array.addresses(), self.claims.borrow_mut());
        let conflict = claims.iter().find(|claim| {
            let shared =
                claim.addresses.start.max(addresses.start)..claim.addresses.end.min(addresses.end);
            (writes || claim.writes) && !shared.is_empty()
        });
        if let Some(claim) = conflict {
            return Err(Failure::invalid(name, format!("overlaps {}", claim.name)));
        }
        claims.push(Claim { name, addresses, writes });
        Ok(array)
    }
}
