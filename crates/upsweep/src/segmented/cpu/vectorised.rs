//! The inner loops of a built-in operator.

use std::marker::PhantomData;

use super::serial::Headed;
use super::{Combiner, Run, Serial};
use crate::cpu::fold::{
    Blocks, Encoding, Folder, Kernel, Known, Lane, MAX_GROUP, Operation, Stage, Swept, Vector,
    Writer, load_group, make_inclusive, oriented,
};
use crate::cpu::{Simd, prefetch_range};
use crate::op::BuiltIn;

/// Its values are items in the operation's [`Encoding`].
pub(in crate::segmented) struct Vectorised {
    folder: Folder,
    initial: u64,
    of_nothing: u64,
}

impl Vectorised {
    pub fn new(simd: Simd, built_in: &BuiltIn) -> Self {
        let folder = Folder::new(simd, built_in.fold);
        let [initial, of_nothing] =
            [built_in.seed, built_in.of_nothing].map(|value| folder.tree(value).prefix);
        Self { folder, initial, of_nothing }
    }
}

/// What single items of a built-in operator need. A kernel knows the first two when it is compiled.
trait Encoded {
    fn traits(&self) -> (Operation, usize, Encoding);
}

impl Encoded for Vectorised {
    #[inline(always)]
    fn traits(&self) -> (Operation, usize, Encoding) {
        (self.folder.operation, self.folder.output_size(), self.folder.encoding)
    }
}

struct Compiled<L, O>(Encoding, PhantomData<(L, O)>);

impl<L: Lane, O: Known> Encoded for Compiled<L, O> {
    #[inline(always)]
    fn traits(&self) -> (Operation, usize, Encoding) {
        (O::OPERATION, size_of::<L>(), self.0)
    }
}

impl<E: Encoded> Serial for E {
    type Value = u64;

    #[inline(always)]
    fn size(&self) -> usize {
        self.traits().1
    }

    #[inline(always)]
    fn is_associative(&self) -> bool {
        self.traits().0.is_associative()
    }

    #[inline(always)]
    fn combine(&self, earlier: u64, later: u64) -> u64 {
        self.traits().0.combine(self.size(), earlier, later)
    }

    #[inline(always)]
    unsafe fn read(&self, from: *const u8) -> u64 {
        let (operation, size, encoding) = self.traits();
        // SAFETY: the caller's contract.
        let item = unsafe {
            match size {
                1 => from.read().into(),
                2 => from.cast::<u16>().read().into(),
                4 => from.cast::<u32>().read().into(),
                _ => from.cast::<u64>().read(),
            }
        };
        encoding.encode_item(operation, size, item)
    }

    #[inline(always)]
    unsafe fn write(&self, value: u64, to: *mut u8) {
        let (operation, size, encoding) = self.traits();
        let item = encoding.decode_item(operation, size, value);
        // SAFETY: the caller's contract.
        unsafe {
            match size {
                1 => to.write(item as u8),
                2 => to.cast::<u16>().write(item as u16),
                4 => to.cast::<u32>().write(item as u32),
                _ => to.cast::<u64>().write(item),
            }
        }
    }
}

impl Combiner for Vectorised {
    fn input_size(&self) -> usize {
        self.folder.input_size()
    }

    fn initial(&self) -> u64 {
        self.initial
    }

    fn of_nothing(&self) -> u64 {
        self.of_nothing
    }

    unsafe fn widened(&self, items: *const u8, len: usize, buffer: *mut u8) -> *const u8 {
        // SAFETY: the caller's contract.
        unsafe { self.folder.widened(items, len, buffer) }
    }

    unsafe fn total(&self, items: *const u8, len: usize) -> u64 {
        // SAFETY: the caller's contract.
        unsafe { self.folder.total(items, len) }
    }

    unsafe fn scan(&self, run: Run<u64>) {
        // SAFETY: the caller's contract.
        unsafe { self.folder.run(run) }
    }
}

impl<L: Lane, O: Known> Compiled<L, O> {
    /// Out of line, so that it is not compiled again for each instruction set.
    #[inline(never)]
    unsafe fn finish(self, run: Run<u64>, done: usize) {
        // SAFETY: the kernel's contract.
        unsafe { run.finish_serially(&self, done) }
    }
}

impl Kernel for Run<'_, u64> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<V: Vector, O: Known>(self, encoding: Encoding) {
        let Run { input, output, heads, len, exclusive, backward, stream, ahead, .. } = self;
        let serial = Compiled::<V::Lane, O>(encoding, PhantomData);
        let group_len = V::GROUP * V::LANES;
        let mut stage = Stage::new();
        let mut writer = Writer::new(&mut stage, stream, backward);
        // SAFETY: every access is to a whole group below `len`, or to the items left over.
        unsafe {
            let initial = V::splat(self.running.initial);
            for group in 0..len / group_len {
                let start =
                    if backward { len - (group + 1) * group_len } else { group * group_len };
                let [items_ahead, flags_ahead] =
                    ahead.map(|(first, size)| first.wrapping_add(start * size));
                prefetch_range(flags_ahead, group_len * ahead[1].1);
                let items =
                    oriented(load_group::<V>(input.add(start * V::SIZE), items_ahead), backward);
                let mut continues = [initial; MAX_GROUP];
                for (index, vector) in continues[..V::GROUP].iter_mut().enumerate() {
                    *vector = V::where_zero(heads.add(start + index * V::LANES));
                }
                let continues = oriented(continues, backward);
                let mut blocks = [HeadedLanes { values: initial, continues: initial }; MAX_GROUP];
                for index in 0..V::GROUP {
                    let values = encoding.encode::<V, O>(items[index]);
                    blocks[index] = HeadedLanes { values, continues: continues[index] };
                }

                let swept = Swept::up::<O>(blocks);
                let before = V::splat(self.running.prefix());
                let (value, has_head) =
                    (swept.total.values.first(), swept.total.continues.first() & 1 == 0);
                self.running.push(&serial, group_len, Headed { value, has_head });
                let mut prefixes = swept.down::<O>(before, initial);
                if exclusive {
                    for index in 0..V::GROUP {
                        prefixes[index] = select(continues[index], prefixes[index], initial);
                    }
                } else {
                    make_inclusive(&mut prefixes, V::splat(self.running.prefix()));
                }
                for vector in &mut prefixes {
                    *vector = encoding.decode::<V, O>(*vector);
                }
                writer.put(&oriented(prefixes, backward), output.add(start * V::SIZE));
            }
            writer.finish::<V>();
            serial.finish(self, len / group_len * group_len);
        }
    }
}

/// A [`Headed`] in each lane.
#[derive(Clone, Copy)]
struct HeadedLanes<V> {
    values: V,
    /// Every bit is set in the lanes without a head.
    continues: V,
}

impl<V: Vector> Blocks for HeadedLanes<V> {
    type Vector = V;

    #[inline(always)]
    unsafe fn transpose(a: Self, b: Self, distance: usize) -> (Self, Self) {
        // SAFETY: the caller has `V`'s instructions.
        let (values, continues) = unsafe {
            (
                V::transpose(a.values, b.values, distance),
                V::transpose(a.continues, b.continues, distance),
            )
        };
        (
            Self { values: values.0, continues: continues.0 },
            Self { values: values.1, continues: continues.1 },
        )
    }

    #[inline(always)]
    unsafe fn siblings(self, distance: usize) -> (Self, Self) {
        // SAFETY: as above.
        unsafe { Self::transpose(self, self, distance) }
    }

    #[inline(always)]
    unsafe fn merge<O: Known>(left: Self, right: Self) -> Self {
        // SAFETY: as above.
        unsafe {
            let values =
                select(right.continues, O::combine(left.values, right.values), right.values);
            Self { values, continues: left.continues.and(right.continues) }
        }
    }

    #[inline(always)]
    unsafe fn extend<O: Known>(self, prefix: V, initial: V) -> V {
        // SAFETY: as above.
        unsafe { O::combine(select(self.continues, prefix, initial), self.values) }
    }
}

#[inline(always)]
unsafe fn select<V: Vector>(mask: V, where_set: V, elsewhere: V) -> V {
    // SAFETY: the caller has `V`'s instructions.
    unsafe { elsewhere.xor(where_set.xor(elsewhere).and(mask)) }
}
