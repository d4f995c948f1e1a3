//! Strings as a column of numbers: sort them, and count the changes from one to the next.

use super::cpu::ROWS_PER_WORKER;
use super::cuda;
use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu};
use crate::base::element::read_index;
use crate::base::order::Order;
use crate::base::{Op, Result};
use crate::primitives::sort::strings::job::sort_strings;
use crate::primitives::{permute, scan};
use crate::runtime::{AnyView, AnyViewMut, Buffer, Job, Operand, Stream, View};

/// For each string, the number of distinct ones that are less.
pub(super) fn ranks(stream: &Stream, text: View<u8>, offsets: AnyView) -> Result<Buffer<u32>> {
    stream.refuse_capture("a column of strings")?;
    let (count, inputs) = (
        offsets.len().saturating_sub(1),
        [Operand::read("bytes", text), offsets.to_read("offsets")],
    );
    let _hold = stream.hold(&inputs)?;
    let [mut order, mut changes, mut ranks] = [
        stream.for_overwriting::<u32>(count)?,
        stream.for_overwriting(count)?,
        stream.for_overwriting(count)?,
    ];
    sort_strings(stream, text, None, offsets, AnyViewMut::new(&mut order), Order::Ascending)?;
    let lists =
        [Operand::read("order", (&order).into()), Operand::write("changes", (&mut changes).into())];
    let job = Changes { count, offset_bytes: offsets.item().size() };
    stream.submit(job, [inputs[0], inputs[1], lists[0], lists[1]])?;
    scan::inclusive_in_place(stream, &mut changes, Op::Add)?;
    permute::scatter(stream, &changes, &order, &mut ranks, permute::Options::default())?;
    Ok(ranks)
}

/// Writes 1 for each sorted string that differs from the one before. The sort has checked their offsets.
pub(super) struct Changes {
    pub count: usize,
    pub offset_bytes: usize,
}

impl Job<4> for Changes {
    const NAME: &str = "compare sorted strings";

    fn run_on_cpu(
        &self,
        cpu: &mut Cpu,
        [text, offsets, order, changes]: [HostArray; 4],
    ) -> Result<()> {
        let (text, offsets, order) = (text.read::<u8>(), offsets.read(), order.read::<u32>());
        let offset = |number: usize| read_index(offsets, self.offset_bytes, number) as usize;
        let string =
            |place: usize| &text[offset(order[place] as usize)..offset(order[place] as usize + 1)];
        let team = cpu.team(cpu.workers(self.count / ROWS_PER_WORKER));
        team.fill_stripes(self.count, [(changes.write::<u32>(), 1)], |places, [changes]| {
            for (change, place) in changes.iter_mut().zip(places) {
                *change = (string(place) != string(place.saturating_sub(1))).into();
            }
        });
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, operands: [Address; 4]) -> Result<()> {
        // SAFETY: the order is a permutation, and the offsets were held still since the sort checked them.
        unsafe { cuda::mark_changes(gpu, self, operands) }
    }
}
