//! Tables of keys, and their order by comparison.

use std::cmp::Ordering;

use fastrand::Rng;

use super::{FLOAT_ORDERS, Sample, compare_keys, random, tied_floats};
use crate::columns::Column;
use crate::dynamic::AnyView;
use crate::sort::{FloatOrder, Order};
use crate::{Buffer, ElementType, Stream, bf16};

/// A column on a device, and how two of its rows compare.
pub(crate) struct TestColumn {
    keys: Buffer<u8>,
    element: ElementType,
    text: Option<Buffer<u8>>,
    orders: (Order, FloatOrder),
    compare: Box<dyn Fn(usize, usize) -> Ordering>,
}

impl TestColumn {
    pub fn of<K: Sample>(stream: &Stream, keys: Vec<K>, order: Order, floats: FloatOrder) -> Self {
        Self {
            keys: stream.upload(bytemuck::cast_slice(&keys)).unwrap(),
            element: K::TYPE,
            text: None,
            orders: (order, floats),
            compare: Box::new(move |a, b| compare_keys(order, floats, keys[a], keys[b])),
        }
    }

    /// Few distinct ones, of which the long ones differ only at their ends.
    pub fn of_strings(stream: &Stream, rows: usize, order: Order) -> Self {
        let mut rng = Rng::with_seed(rows as u64);
        let string = |_| {
            [vec![b'a'; [0, 1, 2, 200][rng.usize(..4)]], vec![rng.u8(..3); rng.usize(..2)]].concat()
        };
        let strings = Vec::from_iter((0..rows).map(string));
        let mut offsets = vec![0u32];
        strings.iter().for_each(|it| offsets.push(offsets[offsets.len() - 1] + it.len() as u32));
        Self {
            text: Some(stream.upload(&strings.concat()).unwrap()),
            ..Self::of(stream, offsets, order, FloatOrder::default())
        }
        .compared_by(move |a, b| {
            if order == Order::Ascending {
                strings[a].cmp(&strings[b])
            } else {
                strings[b].cmp(&strings[a])
            }
        })
    }

    fn compared_by(self, compare: impl Fn(usize, usize) -> Ordering + 'static) -> Self {
        Self { compare: Box::new(compare), ..self }
    }

    /// Of any type, direction and range, mostly with many ties.
    pub fn any(stream: &Stream, rows: usize, rng: &mut Rng) -> Self {
        let (seed, order) = (rng.u64(..), [Order::Ascending, Order::Descending][rng.usize(..2)]);
        let floats = FLOAT_ORDERS[rng.usize(..FLOAT_ORDERS.len())];
        let few = |count: u64| random::<u64>(rows, seed).into_iter().map(move |it| it % count);
        match rng.usize(..9) {
            0 => Self::of(stream, few(3).map(|it| it as i8 - 1).collect(), order, floats),
            1 => Self::of(stream, few(1).map(|_| 77u16).collect(), order, floats),
            2 => Self::of(stream, few(1000).map(|it| it as i64 - 500).collect(), order, floats),
            3 => Self::of(
                stream,
                few(5).map(|it| it.wrapping_mul(u64::MAX / 4)).collect(),
                order,
                floats,
            ),
            4 => {
                Self::of(stream, few(7).map(|it| it as i32 * 100_000_000).collect(), order, floats)
            }
            5 => Self::of(stream, tied_floats::<bf16>(rows, seed), order, floats),
            6 => Self::of(stream, tied_floats::<f32>(rows, seed), order, floats),
            7 => Self::of(stream, tied_floats::<f64>(rows, seed), order, floats),
            _ => Self::of(stream, random::<i64>(rows, seed), order, floats),
        }
    }

    pub fn column(&self) -> Column<'_> {
        let keys = AnyView::from_bytes(&self.keys, self.element).unwrap();
        let column = self
            .text
            .as_ref()
            .map_or(Column::dynamic(keys), |text| Column::dynamic_strings(text.into(), keys));
        column.order(self.orders.0).float_order(self.orders.1)
    }
}

pub(crate) fn compare_rows(table: &[TestColumn], a: usize, b: usize) -> Ordering {
    table.iter().fold(Ordering::Equal, |order, column| order.then_with(|| (column.compare)(a, b)))
}

/// The first `rows`, stably sorted.
pub(crate) fn sorted_rows(table: &[TestColumn], rows: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..rows);
    order.sort_by(|&a, &b| compare_rows(table, a, b));
    order
}
