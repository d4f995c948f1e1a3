//! Making generators, and setting them up.

use std::ffi::c_int;
use std::ptr::null;

use upsweep::Device;
use upsweep::random::{Engine, Ordering};
use upsweep_compat::{RawStream, Result};

use crate::generator::{GENERATORS, Generator, Handle, Settings, with_generator};
use crate::status::{NOT_INITIALIZED, OUT_OF_RANGE, Status, TYPE_ERROR, answer, status_of};
use crate::tables::MOST_DIMENSIONS;

/// The release whose behaviour this library has.
const VERSION: [c_int; 3] = [10, 4, 0];

/// The engine of a `curandRngType_t`.
fn engine(kind: c_int) -> Result<Option<Engine>> {
    Ok(Some(match kind {
        0 => return Ok(None),
        100 | 101 => Engine::Xorwow,
        121 => Engine::Mrg32k3a,
        141 => Engine::Mtgp32,
        142 => Engine::Mt19937,
        161 => Engine::Philox,
        200 | 201 => Engine::Sobol32,
        202 => Engine::ScrambledSobol32,
        203 => Engine::Sobol64,
        204 => Engine::ScrambledSobol64,
        _ => return Err(TYPE_ERROR),
    }))
}

/// The ordering of a `curandOrdering_t`, if `generator` takes it.
fn ordering(generator: &Generator, code: c_int) -> Result<Ordering> {
    let (engine, is_on_host) = (generator.engine, generator.is_on_host);
    let is_twister = engine == Some(Engine::Mt19937);
    Ok(match code {
        201 if generator.is_quasi_random() => Ordering::Default,
        _ if generator.is_quasi_random() => return Err(OUT_OF_RANGE),
        100 if !(is_twister && is_on_host) => Ordering::Best,
        101 => Ordering::Default,
        102 if engine.map_or(is_on_host, |engine| engine == Engine::Xorwow) => Ordering::Seeded,
        103 => Ordering::Legacy,
        104 if !is_twister && !is_on_host => Ordering::Dynamic,
        _ if engine.is_none() && code != 104 => Ordering::Default,
        _ => return Err(OUT_OF_RANGE),
    })
}

#[unsafe(no_mangle)]
extern "C" fn curandCreateGenerator(generator: Option<&mut Handle>, kind: c_int) -> Status {
    answer(generator, || {
        let engine = engine(kind)?;
        // Which GPU it serves shows only with its first output, so none is opened yet.
        Device::cuda_count()?;
        Ok(GENERATORS.insert(Generator::new(engine, false)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn curandCreateGeneratorHost(generator: Option<&mut Handle>, kind: c_int) -> Status {
    answer(generator, || Ok(GENERATORS.insert(Generator::new(engine(kind)?, true))))
}

#[unsafe(no_mangle)]
extern "C" fn curandDestroyGenerator(generator: Handle) -> Status {
    status_of(|| GENERATORS.remove(generator).then_some(()).ok_or(NOT_INITIALIZED))
}

#[unsafe(no_mangle)]
extern "C" fn curandGetVersion(version: Option<&mut c_int>) -> Status {
    let [major, minor, patch] = VERSION;
    answer(version, || Ok(1000 * major + 100 * minor + patch))
}

#[unsafe(no_mangle)]
extern "C" fn curandGetProperty(property: c_int, value: Option<&mut c_int>) -> Status {
    answer(value, || VERSION.get(property as usize).copied().ok_or(OUT_OF_RANGE))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn curandSetStream(generator: Handle, stream: RawStream) -> Status {
    with_generator(generator, |generator| {
        generator.stream = stream;
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn curandSetPseudoRandomGeneratorSeed(generator: Handle, seed: u64) -> Status {
    with_generator(generator, |generator| {
        if generator.is_quasi_random() {
            return Err(TYPE_ERROR);
        }
        generator.configure(Settings { seed, ..generator.settings });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn curandSetGeneratorOffset(generator: Handle, offset: u64) -> Status {
    with_generator(generator, |generator| {
        if matches!(generator.engine, Some(Engine::Mtgp32 | Engine::Mt19937)) {
            return Err(TYPE_ERROR);
        }
        generator.set_offset(offset);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn curandSetGeneratorOrdering(generator: Handle, code: c_int) -> Status {
    with_generator(generator, |generator| {
        let ordering = ordering(generator, code)?;
        generator.configure(Settings { ordering, ..generator.settings });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn curandSetQuasiRandomGeneratorDimensions(generator: Handle, count: u32) -> Status {
    with_generator(generator, |generator| {
        let dimensions = count as usize;
        if !generator.is_quasi_random() {
            return Err(TYPE_ERROR);
        }
        if !(1..=MOST_DIMENSIONS).contains(&dimensions) {
            return Err(OUT_OF_RANGE);
        }
        generator.configure(Settings { dimensions, ..generator.settings });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn curandGenerateSeeds(generator: Handle) -> Status {
    with_generator(generator, |generator| {
        generator.discard_state();
        // SAFETY: the call takes no array.
        unsafe { generator.start(null()) }.map(drop)
    })
}
