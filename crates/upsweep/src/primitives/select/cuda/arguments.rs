//! The twins of `request.cuh` and `claims.cuh`, which all of the kernels take.

use bytemuck::Zeroable;

use crate::backend::cuda::elementwise::word_bytes;
use crate::backend::cuda::{Address, DeviceLength, Gpu, Status};
use crate::base::element::Kind;
use crate::base::key_map::KeyMap;
use crate::base::{ElementType, Result, mirrored};
use crate::parts::segments::DeviceSegments;
use crate::primitives::select::job::{Selection, TOO_SHORT};
use crate::primitives::select::targets::{MOST_TARGETS, Rule, Target};

mirrored! {
    pub(super) struct Input {
        keys: Address,
        segments: DeviceSegments,
        length: DeviceLength,
        map: KeyMap,
    }

    pub(super) struct Targets {
        places: [u64; MOST_TARGETS],
        columns: [u64; MOST_TARGETS],
        last_number: u64,
        count: u32,
        rule: u32,
    }

    pub(super) struct Output {
        pub results: Address,
        indices: Address,
        values: Address,
        chosen_values: Address,
        per_segment: u64,
        pub missing_key: u64,
        too_short: Status,
        allows_short: u32,
        skips_nans: u32,
        key_kind: u32,
        quantile_bytes: u32,
        pub index_bytes: u32,
        pub value_bytes: u16,
        word_bytes: u16,
    }

    pub(super) struct Request {
        pub input: Input,
        targets: Targets,
        pub output: Output,
    }

    #[derive(Zeroable)]
    pub(super) struct Claims {
        pub totals: Address,
        pub claims: Address,
    }
}

impl Request {
    /// For at most [`MOST_TARGETS`] of the job's targets.
    pub fn new(
        gpu: &Gpu,
        job: &Selection,
        targets: &[Target],
        [keys, bounds, values, results, indices, chosen_values]: [Address; 6],
    ) -> Result<Self> {
        let target = |number: usize| targets[number.min(targets.len() - 1)];
        Ok(Self {
            input: Input {
                keys,
                segments: job.segments.on_device(gpu, bounds)?,
                length: DeviceLength::new(job.length, bounds),
                map: job.map,
            },
            targets: Targets {
                places: std::array::from_fn(|number| target(number).place),
                columns: std::array::from_fn(|number| target(number).column as u64),
                last_number: job.last_number(),
                count: targets.len() as u32,
                rule: job.rule as u32,
            },
            output: Output {
                results,
                indices,
                values,
                chosen_values,
                per_segment: job.per_segment as u64,
                missing_key: 0,
                too_short: gpu.status(TOO_SHORT)?,
                allows_short: job.allows_short.into(),
                skips_nans: job.skips_nans.into(),
                key_kind: match job.key.kind() {
                    Kind::Unsigned => 0,
                    Kind::Signed => 1,
                    Kind::Float => 2 + u32::from(job.key == ElementType::BF16),
                },
                quantile_bytes: if job.rule == Rule::Rank { 0 } else { job.result_bytes as u32 },
                index_bytes: job.index_bytes as u32,
                value_bytes: job.value_bytes as u16,
                word_bytes: word_bytes(job.value_bytes, &[values, chosen_values]) as u16,
            },
        })
    }
}
