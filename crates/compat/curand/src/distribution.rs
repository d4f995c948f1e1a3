//! Poisson distributions for the user's kernels.
//!
//! A handle is an address on the GPU, from which `curand_discrete` in cuRAND's device header follows
//! pointers. So the structs here have the layouts that it reads. Their other fields, which serve
//! cuRAND's own host code, stay zero.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use upsweep::random::Poisson;
use upsweep::{Buffer, Device};
use upsweep_compat::{Handles, Result, Tied, current_gpu};

use crate::generate::poisson;
use crate::status::{
    NOT_INITIALIZED, OUT_OF_RANGE, PREEXISTING_FAILURE, Status, answer, status_of,
};

/// Values of `curandMethod_t`.
const ALIAS_TABLE: u32 = 5;
const ROUNDED_NORMAL: u32 = 7;

/// From this lambda on, cuRAND rounds a normal.
const LEAST_ROUNDED: f64 = 2000.0;

static DISTRIBUTIONS: Handles<Tied<Buffer<u8>>> = Handles::none();

/// The three structs, one after another. The cut-offs and then the aliases follow.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Header {
    distribution: Distribution,
    table: Table,
    columns: Columns,
}

/// `curandDiscreteDistribution_st`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Distribution {
    _on_host: u64,
    table: u64,
    _table_on_host: u64,
    stddev: f64,
    mean: f64,
    method: u32,
    _is_for_host: u32,
}

/// `curandDistributionM2Shift_st`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Table {
    columns: u64,
    _columns_on_host: u64,
    least: u32,
    len: u32,
    _is_for_host: u64,
}

/// `curandHistogramM2_st`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Columns {
    cut_offs: u64,
    _cut_offs_on_host: u64,
    aliases: u64,
    _aliases_on_host: u64,
    _is_for_host: u64,
}

fn upload(device: &Device, poisson: Poisson, lambda: f64) -> Result<Buffer<u8>> {
    let is_rounded = lambda >= LEAST_ROUNDED;
    let (least, entries) = if is_rounded { Default::default() } else { poisson.alias_table() };
    let columns = entries.as_chunks().0.iter();
    let (cut_offs, aliases): (Vec<f64>, Vec<u32>) =
        columns.map(|&[cut_off, alias]| (cut_off, alias as u32)).unzip();
    let (cut_off_bytes, alias_bytes): (&[u8], &[u8]) =
        (cast_slice(&cut_offs), cast_slice(&aliases));

    let stream = device.stream()?;
    let aliases_start = size_of::<Header>() + cut_off_bytes.len();
    let mut memory = stream.zeros::<u8>(aliases_start + alias_bytes.len())?;
    let address = |offset: usize| memory.raw_address() + offset as u64;
    let header = Header {
        distribution: Distribution {
            table: address(offset_of!(Header, table)),
            stddev: lambda.sqrt(),
            mean: lambda,
            method: if is_rounded { ROUNDED_NORMAL } else { ALIAS_TABLE },
            ..Distribution::default()
        },
        table: Table {
            columns: address(offset_of!(Header, columns)),
            least: least as u32,
            len: aliases.len() as u32,
            ..Table::default()
        },
        columns: Columns {
            cut_offs: address(size_of::<Header>()),
            aliases: address(aliases_start),
            ..Columns::default()
        },
    };
    // A copy from ordinary memory waits, so the handle is ready for any stream.
    stream.copy(&[bytes_of(&header), cut_off_bytes, alias_bytes].concat(), &mut memory)?;
    Ok(memory)
}

#[unsafe(no_mangle)]
extern "C" fn curandCreatePoissonDistribution(lambda: f64, handle: Option<&mut usize>) -> Status {
    answer(handle, || {
        Device::cuda_count().or(Err(PREEXISTING_FAILURE))?;
        let poisson = poisson(lambda).ok().filter(|_| !lambda.is_nan()).ok_or(OUT_OF_RANGE)?;
        let device = current_gpu()?;
        let memory = upload(&device, poisson, lambda)?;
        let address = memory.raw_address() as usize;
        DISTRIBUTIONS.insert_as(address, Tied::new(&device, memory));
        Ok(address)
    })
}

#[unsafe(no_mangle)]
extern "C" fn curandDestroyDistribution(handle: usize) -> Status {
    status_of(|| {
        // The caller's kernels may still be reading it, unknown to Upsweep.
        let wait = |memory: &mut Tied<Buffer<u8>>| {
            memory.live_device().map_or(Ok(()), Device::synchronize)
        };
        let waited = DISTRIBUTIONS.with(handle, wait).ok_or(NOT_INITIALIZED)?;
        DISTRIBUTIONS.remove(handle);
        Ok(waited?)
    })
}
