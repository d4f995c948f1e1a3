//! Rows with equal keys.

use anyhow::Result;
use upsweep::Stream;
use upsweep::columns::{self, MOST_COLUMNS, MOST_ROWS};
use upsweep::dynamic::{self, AnyViewMut, Bound};
use upsweep::unique::{self, Outputs};

use super::{Array, Column, Dtype};

/// The groups of a table's rows, in their keys' ascending order. Missing keys equal each other, and come last.
pub struct Groups {
    /// Each key, with a value for each group.
    pub keys: Vec<Column>,
    /// The number of rows in each group.
    pub counts: Array,
    /// The number of each row's group.
    pub ids: Array,
}

impl Groups {
    /// There is at least one key.
    pub fn new(stream: &Stream, mut keys: Vec<Column>) -> Result<Self> {
        let rows = keys[0].len();
        let are_missing = keys.iter().map(Column::are_missing).collect::<Result<Vec<_>>>()?;
        keys.iter_mut().for_each(Column::drop_line_feeds);
        let mut columns = Vec::new();
        for (key, are_missing) in keys.iter().zip(&are_missing) {
            columns
                .extend(are_missing.as_ref().map(|flags| columns::Column::dynamic(flags.view())));
            columns.push(key.for_the_library());
        }

        // The groups of the columns so far stand in for them, when there are more than one call takes.
        let (mut firsts, mut counts) =
            (Array::zeros(Dtype::I64, rows)?, Array::zeros(Dtype::I64, rows)?);
        let (mut ids, mut count) = (None::<Array>, 0);
        for more in columns.chunks(MOST_COLUMNS - 1) {
            let so_far = ids.as_ref().map(|ids| columns::Column::dynamic(ids.view()));
            let (by, mut next) = (
                Vec::from_iter(so_far.into_iter().chain(more.iter().copied())),
                Array::zeros(Dtype::I64, rows)?,
            );
            let outputs = Outputs::default()
                .firsts(firsts.items_mut::<i64>())
                .counts(counts.items_mut::<i64>());
            count = unique::find(
                stream,
                &by,
                outputs.inverse(next.items_mut::<i64>()),
                Default::default(),
            )?;
            ids = Some(next);
        }
        let firsts = firsts.first(count)?;
        let keys = keys.iter().map(|key| key.take(&firsts)).collect::<Result<_>>()?;
        Ok(Self { keys, counts: counts.first(count)?, ids: ids.expect("there is a key") })
    }
}

/// The distinct items of an array of which none is missing.
pub struct Distinct {
    pub keys: Array,
    pub counts: Array,
    /// The number of each item's key, if that was asked for.
    pub ids: Option<Array>,
}

impl Distinct {
    pub fn new(stream: &Stream, items: Array, with_ids: bool) -> Result<Self> {
        let len = items.len();
        if len > MOST_ROWS {
            return Self::by_sorting(stream, items, with_ids);
        }
        let (mut keys, mut counts) = (items.zeros_like(len)?, Array::zeros(Dtype::I64, len)?);
        let mut ids = with_ids.then(|| Array::zeros(Dtype::I64, len)).transpose()?;
        let mut outputs = Outputs::default().counts(counts.items_mut::<i64>());
        (outputs.keys, outputs.inverse) =
            (Some(keys.view_mut()), ids.as_mut().map(Array::view_mut));
        let count = unique::find(
            stream,
            &[columns::Column::dynamic(items.view())],
            outputs,
            Default::default(),
        )?;
        Ok(Self { keys: keys.first(count)?, counts: counts.first(count)?, ids })
    }

    /// For any number of items.
    fn by_sorting(stream: &Stream, mut items: Array, with_ids: bool) -> Result<Self> {
        let unsorted = with_ids.then(|| items.first(items.len())).transpose()?;
        // Zeros and NaNs keep their order only if values move with them.
        let mut values =
            items.dtype().is_float().then(|| stream.zeros::<u8>(items.len())).transpose()?;
        dynamic::sort(
            stream,
            items.view_mut(),
            values.as_mut().map(AnyViewMut::new),
            Default::default(),
        )?;
        let encode = |most: usize| -> Result<_> {
            let (mut keys, mut counts) = (items.zeros_like(most)?, Array::zeros(Dtype::I64, most)?);
            let mut count = [0u64];
            let (arrays, counted) = ((items.view(), keys.view_mut()), AnyViewMut::new(&mut count));
            dynamic::encode_runs(stream, arrays, counts.view_mut(), counted, Default::default())?;
            Ok(((keys, counts), count[0] as usize))
        };
        let (keys, counts) = encode(encode(0)?.1)?.0;
        let look_up = |items: Array| -> Result<_> {
            let mut ids = Array::zeros(Dtype::I64, items.len())?;
            dynamic::search(
                stream,
                keys.view(),
                items.view(),
                ids.view_mut(),
                Bound::Lower,
                Default::default(),
            )?;
            Ok(ids)
        };
        Ok(Self { ids: unsorted.map(look_up).transpose()?, keys, counts })
    }
}

#[test]
fn both_ways_find_the_same_distinct_items() {
    let stream = upsweep::Device::cpu().stream().unwrap();
    for find in [Distinct::new, Distinct::by_sorting] {
        let items = Array::from_fn(Dtype::F32, 4, |index| [2.0f32, 0.0, 2.0, -0.0][index]).unwrap();
        let Distinct { keys, counts, ids } = find(&stream, items, true).unwrap();
        assert_eq!(keys.items::<u32>(), [0, 2f32.to_bits()]);
        assert_eq!([counts.items::<i64>(), ids.unwrap().items()], [&[2, 2][..], &[1, 0, 1, 0]]);
    }
}
