//! The builder that a closure's operations go to. It belongs to the thread, so values need not carry it.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use upsweep_expr::{Builder, Program};

use crate::base::{Error, Result};

/// A value of some trace.
#[derive(Clone, Copy, Debug)]
pub(super) struct Symbol<T = upsweep_expr::Value> {
    /// The trace's number, or 0 for what a failed step gave.
    trace: u64,
    value: T,
}

impl Symbol {
    const FAILED: Self = Self { trace: 0, value: upsweep_expr::Value(0) };
}

struct Trace {
    number: u64,
    /// After the first failure, the closure runs on and nothing is kept.
    builder: Result<Builder>,
}

thread_local! {
    static CURRENT: RefCell<Option<Trace>> = const { RefCell::new(None) };
}

/// Puts back the trace that was interrupted, even if the closure panics.
struct Interrupted(Option<Trace>);

impl Drop for Interrupted {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

/// The program of the steps that `closure` takes.
pub(super) fn trace(closure: impl FnOnce()) -> Result<Program> {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let own = Trace { number: NEXT.fetch_add(1, Relaxed), builder: Ok(Builder::default()) };
    let _outer = Interrupted(CURRENT.replace(Some(own)));
    closure();
    let own = CURRENT.take().expect("an inner trace puts this one back");
    Ok(own.builder?.finish()?)
}

/// A step's view of the trace.
pub(super) struct Step<'a> {
    pub builder: &'a mut Builder,
    number: u64,
}

impl Step<'_> {
    pub fn own<T>(&self, symbol: Symbol<T>) -> Result<T> {
        let foreign = || Error::invalid("the expression", "uses a value from outside its closure");
        (symbol.trace == self.number).then_some(symbol.value).ok_or_else(foreign)
    }

    pub fn symbol<T>(&self, value: T) -> Symbol<T> {
        Symbol { trace: self.number, value }
    }
}

/// Takes a step. It gives nothing outside a trace, or once one has failed.
pub(super) fn try_step<T>(step: impl FnOnce(&mut Step) -> Result<T>) -> Option<T> {
    CURRENT.with_borrow_mut(|trace| {
        let Trace { number, builder } = trace.as_mut()?;
        let result = step(&mut Step { builder: builder.as_mut().ok()?, number: *number });
        result.map_err(|error| *builder = Err(error)).ok()
    })
}

/// Takes a step that gives a value.
pub(super) fn step(step: impl FnOnce(&mut Step) -> Result<upsweep_expr::Value>) -> Symbol {
    try_step(|trace| step(trace).map(|value| trace.symbol(value))).unwrap_or(Symbol::FAILED)
}

/// Declares the next input.
pub(super) fn input<const LANES: usize>(ty: upsweep_expr::Type) -> [Symbol; LANES] {
    let symbols = try_step(|trace| {
        let lanes = trace.builder.input(ty, LANES)?;
        Ok(std::array::from_fn(|lane| trace.symbol(lanes[lane])))
    });
    symbols.unwrap_or([Symbol::FAILED; LANES])
}

/// Declares the next input as a table.
pub(super) fn table(ty: upsweep_expr::Type) -> Symbol<usize> {
    let symbol = try_step(|trace| {
        let table = trace.builder.table(ty)?;
        Ok(trace.symbol(table))
    });
    symbol.unwrap_or(Symbol { trace: 0, value: 0 })
}

/// Declares the next output.
pub(super) fn output(lanes: &[Symbol]) {
    try_step(|trace| {
        let lanes = lanes.iter().map(|&lane| trace.own(lane)).collect::<Result<Vec<_>>>()?;
        Ok(trace.builder.output(&lanes)?)
    });
}
