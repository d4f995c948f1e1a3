//! Plans. One keeps a configuration and scratch memory, which grows, so its size does not matter.

use upsweep::ElementType;
use upsweep_compat::{Arrays, Failure, Handles, Result};

use crate::instance::Runner;
use crate::matrix::MATRICES;
use crate::status::{INVALID_HANDLE, INVALID_PLAN, Status, required, status_of};
use crate::types::{Configuration, Handle, In, NO_HANDLE, algorithm, option};

pub static PLANS: Handles<Plan> = Handles::none();

pub struct Plan {
    pub settings: Settings,
    pub runner: Runner,
}

pub struct Settings {
    pub config: Configuration,
    pub row_pitch: usize,
    pub seed: u32,
}

/// Lends `body` the plan of `handle`, which must be one for `algorithm`.
pub fn with_plan(handle: Handle, algorithm: u32, body: impl FnOnce(&mut Plan) -> Result) -> Status {
    let checked = |plan: &mut Plan| match plan.settings.config.algorithm == algorithm {
        true => body(plan),
        false => Err(INVALID_PLAN),
    };
    // To CUDPP, a matrix is a plan.
    let refusal = || Err(if MATRICES.contains(handle) { INVALID_PLAN } else { INVALID_HANDLE });
    status_of(|| PLANS.with(handle, checked).unwrap_or_else(refusal))
}

/// Runs an algorithm's `body` where `pointers` are.
///
/// # Safety
/// As for [`Arrays::new`].
pub unsafe fn run(
    handle: Handle,
    algorithm: u32,
    pointers: &[In],
    body: &dyn Fn(&Settings, &Arrays) -> Result,
) -> Status {
    with_plan(handle, algorithm, |plan| {
        // SAFETY: only `body` is given the arrays, and its pointers are vouched for.
        body(&plan.settings, &unsafe { plan.runner.near(pointers) }?)
    })
}

fn create(
    runner: Result<Runner>,
    handle: Option<&mut Handle>,
    config: Configuration,
    rows: usize,
    row_pitch: usize,
) -> Result {
    let handle = required(handle)?;
    if config.algorithm == algorithm::SPMVMULT || config.algorithm > algorithm::MULTISPLIT {
        return Err(Failure::Argument("no plan serves this algorithm"));
    }
    *handle = NO_HANDLE;
    let runner = runner?;
    let is_real = || matches!(config.element(), Ok(ElementType::F32 | ElementType::F64));
    let problem = if config.has(option::FORWARD | option::BACKWARD)
        || config.has(option::EXCLUSIVE | option::INCLUSIVE)
    {
        "the options contradict each other"
    } else if config.algorithm == algorithm::COMPACT && rows > 1 {
        "a compaction has one row"
    } else if config.algorithm == algorithm::TRIDIAGONAL && !is_real() {
        "tridiagonal systems are of floats or doubles"
    } else {
        *handle = PLANS.insert(Plan { settings: Settings { config, row_pitch, seed: 0 }, runner });
        return Ok(());
    };
    Err(Failure::Argument(problem))
}

#[unsafe(no_mangle)]
extern "C" fn cudppPlan(
    instance: Handle,
    plan: Option<&mut Handle>,
    config: Configuration,
    _len: usize,
    rows: usize,
    row_pitch: usize,
) -> Status {
    status_of(|| create(Runner::of(instance), plan, config, rows, row_pitch))
}

#[unsafe(no_mangle)]
extern "C" fn cudppPlan_1_1(
    plan: Option<&mut Handle>,
    config: Configuration,
    _len: usize,
    rows: usize,
    row_pitch: usize,
) -> Status {
    status_of(|| create(Ok(Runner::default()), plan, config, rows, row_pitch))
}

#[unsafe(no_mangle)]
extern "C" fn cudppDestroyPlan(plan: Handle) -> Status {
    status_of(|| match MATRICES.contains(plan) {
        true => Err(Failure::Argument("a matrix needs cudppDestroySparseMatrix")),
        false => PLANS.remove(plan).then_some(()).ok_or(INVALID_HANDLE),
    })
}
