use super::*;
use crate::Pitched;
use crate::parts::regions::PRETENDED_CACHE_BYTES;
use crate::testing::*;

fn check<T: Pod + PartialEq, I: Index + From<u32>>(stream: &Stream, count: usize, len: usize) {
    check_places::<T, I>(stream, &random_places(count, len), len);
}

fn random_places(count: usize, len: usize) -> Vec<u32> {
    random::<u32>(count, 1).iter().map(|word| word % len.max(1) as u32).collect()
}

fn check_places<T: Pod + PartialEq, I: Index + From<u32>>(
    stream: &Stream,
    places: &[u32],
    len: usize,
) {
    if crate::testing::pack_lacks::<T>() {
        return;
    }
    let count = places.len();
    let indices =
        Guarded::new(stream, &places.iter().map(|&place| I::from(place)).collect::<Vec<_>>(), 1);
    let (indexed, listed) = (random::<T>(len, 2), random::<T>(count, 3));

    let mut output = Guarded::poisoned(stream, count, 1);
    gather(stream, &indexed, indices.view(), output.view_mut(), Options::default()).unwrap();
    assert!(
        output.items().into_iter().eq(places.iter().map(|&place| indexed[place as usize])),
        "{count} of {len}"
    );

    let (mut output, mut expected) = (Guarded::new(stream, &indexed, 3), indexed);
    scatter(stream, &listed, indices.view(), output.view_mut(), Options::default()).unwrap();
    places.iter().zip(listed).for_each(|(&place, item)| expected[place as usize] = item);
    assert!(output.items() == expected, "{count} into {len}");
}

fn every_length(stream: &Stream) {
    boundary_lengths(17).into_iter().for_each(|len| check::<u32, u32>(stream, len, len));
    for (count, len) in [(200_000, 1), (200_000, 77), (3000, 400_000), (0, 100)] {
        check::<u32, u64>(stream, count, len);
        check::<[u8; 3], u32>(stream, count, len);
    }
    check::<[u64; 16], u32>(stream, 3000, 2000);
}

fn by_segments(stream: &Stream) {
    let (rows, offsets) =
        (Pitched::new(2, 3, 3).unwrap(), stream.upload(&[1u64, 2, 6, 8]).unwrap());
    let (input, indices) =
        (stream.upload(b"abcdefgh").unwrap(), stream.upload(&[0u32, 0, 1, 0, 1, 1]).unwrap());
    let (mut gathered, mut scattered) =
        (stream.upload(b"......").unwrap(), stream.upload(b"........").unwrap());
    let count = stream.upload(&[5u32]).unwrap();
    through_a_graph(stream, |stream| {
        gather(
            stream,
            &input,
            &indices,
            &mut gathered,
            Options::default().segments(rows).length(&count),
        )?;
        scatter(
            stream,
            input.slice(..6)?,
            &indices,
            &mut scattered,
            Options::default().segments(Segments::offsets(&offsets)),
        )
    });
    assert_eq!(
        (gathered.to_vec().unwrap(), scattered.to_vec().unwrap()),
        (b"aaedh.".into(), b".bdc...f".into())
    );
    check::<u32, u32>(stream, 1500, 1100);
    check::<u32, u32>(stream, 50, 5000);
}

fn bad_indices(stream: &Stream) {
    const OUT_OF_RANGE: &str =
        "an index is negative, or lies past the end of its array, row or segment";
    let (input, mut output) =
        (Guarded::new(stream, &[7u32; 2], 0), Guarded::poisoned(stream, 2, 0));
    let rows = Options::default().segments(Pitched::new(1, 2, 1).unwrap());
    let falling = Options::default().segments(Segments::offsets(&[0u32, 3, 2]));
    let cases = [
        ([0, 2], Options::default(), OUT_OF_RANGE),
        ([u64::MAX, 0], Options::default(), OUT_OF_RANGE),
        ([1, 0], rows, OUT_OF_RANGE),
        ([0, 0], falling, "offsets fall, or run past the end of their array"),
    ];
    for (indices, options, message) in cases {
        assert_eq!(
            refusal(stream, gather(stream, input.view(), &indices, output.view_mut(), options)),
            message
        );
        assert_eq!(
            refusal(stream, scatter(stream, input.view(), &indices, output.view_mut(), options)),
            message
        );
    }
    output.items();
    assert_eq!(
        refusal(stream, gather(stream, &[0u32; 0], &[0u32], &mut [0], Options::default())),
        OUT_OF_RANGE
    );
    assert_eq!(
        refusal(stream, gather(stream, input.view(), &[0u32], &mut [0], rows)),
        "indices has 1 items, which 2 segments cannot share equally"
    );
}

/// Enough lines that a sample sees most of them only once.
const MANY_BYTES: usize = 4 << 20;

fn by_regions(stream: &Stream) {
    PRETENDED_CACHE_BYTES.set(Some(128 << 10));
    check::<u8, u32>(stream, MANY_BYTES + 3, MANY_BYTES - 5);
    check::<u16, u64>(stream, MANY_BYTES / 2, MANY_BYTES / 2);
    check::<u64, u64>(stream, MANY_BYTES / 2 - 1, MANY_BYTES / 4 + 1);
    let len = MANY_BYTES / 2;
    let mut places = random_places(len + 77, len);
    // One region, and one place in it, gets a third of the indices.
    places.iter_mut().step_by(3).for_each(|place| *place = len as u32 - 1);
    check_places::<u32, u32>(stream, &places, len);
    places.sort();
    check_places::<u32, u32>(stream, &places, len);
}

fn by_regions_with_a_length_and_bad_indices(stream: &Stream) {
    PRETENDED_CACHE_BYTES.set(Some(128 << 10));
    let (len, count) = (MANY_BYTES / 4, MANY_BYTES / 14);
    let (mut places, items) = (random_places(count + 5, len), random::<u32>(len, 2));
    places[count] = len as u32;
    let [indices, input] = [&places, &items].map(|it| stream.upload(it).unwrap());
    let (mut gathered, mut scattered) = (
        Guarded::new(stream, &vec![7u32; places.len()], 1),
        Guarded::new(stream, &vec![0; len], 1),
    );
    let stored = stream.upload(&[count as u32]).unwrap();
    let mut both = |stream: &Stream, options| {
        gather(stream, &input, &indices, gathered.view_mut(), options)?;
        scatter(stream, gathered.view(), &indices, scattered.view_mut(), options)
    };
    through_a_graph(stream, |stream| both(stream, Options::default().length(&stored)));
    let named = || places[..count].iter().map(|&place| place as usize);
    assert!(gathered.items().into_iter().eq(named().map(|place| items[place]).chain([7; 5])));
    let mut expected = vec![0; len];
    named().for_each(|place| expected[place] = items[place]);
    assert!(scattered.items() == expected);

    let all = Options::default();
    let refused = gather(stream, &input, &indices, gathered.view_mut(), all);
    assert!(refusal(stream, refused).starts_with("an index is negative"));
    let refused = scatter(stream, gathered.view(), &indices, scattered.view_mut(), all);
    assert!(refusal(stream, refused).starts_with("an index is negative"));
    let _guards = (gathered.items(), scattered.items());
}

on_every_device! {
    of_large_arrays: by_regions;
    small_by_regions: by_regions_with_a_length_and_bad_indices;
    of_every_length: every_length;
    small_by_segments: by_segments;
    small_with_bad_indices: bad_indices;
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_small_bad_indices_bring_no_stale_items_to_the_host() {
    let (stream, mut output) = (gpu_stream(false), [1u32, 2]);
    let result = gather(&stream, &[7u32; 2], &[0u32, 2], &mut output, Options::default());
    assert!(matches!(result, Err(crate::Error::InvalidData { .. })), "{result:?}");
    assert_eq!(output, [1, 2]);
}
