use super::*;
use crate::testing::*;

fn check<B: Integer + TryFrom<u32>, I: Index + Into<u64>>(
    stream: &Stream,
    len: usize,
    used: u32,
    bins: usize,
) {
    let numbers: Vec<u32> = random::<u32>(len, 1).iter().map(|word| word % used).collect();
    let items: Vec<B> = numbers.iter().filter_map(|&number| B::try_from(number).ok()).collect();
    let (items, mut counts) =
        (Guarded::new(stream, &items, len % 7), Guarded::<I>::poisoned(stream, bins, 1));
    count(stream, items.view(), counts.view_mut(), Options::default()).unwrap();
    let mut expected = vec![0; bins];
    numbers.iter().for_each(|&number| expected[number as usize] += 1);
    assert!(counts.items().into_iter().map(I::into).eq(expected), "{len} in {bins}");
}

fn every_length(stream: &Stream) {
    for len in boundary_lengths(18) {
        check::<u8, u32>(stream, len, 256, 256);
        check::<u32, u32>(stream, len, 10, 10);
    }
    for bins in [1, 383, 384, 513, 12_287, 12_288, 100_000] {
        check::<u32, u32>(stream, 300_001, bins, bins as usize);
        check::<i64, u64>(stream, 70_001, 1, bins as usize);
    }
    check::<i8, u32>(stream, 9000, 128, 300);
    check::<u16, u64>(stream, 9000, 65_536, 70_000);
}

fn runs_of_bytes(stream: &Stream) {
    let runs = (0..=200u8).flat_map(|bin| std::iter::repeat_n(bin, bin.into()));
    let (bins, mut counts) = (Guarded::new(stream, &Vec::from_iter(runs), 3), [0u32; 201]);
    count(stream, bins.view(), &mut counts, Options::default()).unwrap();
    assert!(counts.into_iter().eq(0..=200));
    let result = count(stream, bins.view(), &mut counts[..190], Options::default());
    assert!(refusal(stream, result).starts_with("a bin is negative, or not below"));
}

fn bad_bins_and_a_stored_length(stream: &Stream) {
    const BAD: &str = "a bin is negative, or not below the number of counts";
    for (bins, len) in [([1i8, 3], 3), ([-1, 0], 300), ([0, 0], 0)] {
        let mut counts = Guarded::<u32>::poisoned(stream, len, 0);
        assert_eq!(
            refusal(stream, count(stream, &bins, counts.view_mut(), Options::default())),
            BAD
        );
        counts.items();
    }
    assert_eq!(
        refusal(stream, count(stream, &[1u64 << 32], &mut [0u32; 2], Options::default())),
        BAD
    );

    let (bins, mut counts) =
        (stream.upload(&[2u32, 0, 99]).unwrap(), stream.zeros::<u32>(3).unwrap());
    through_a_graph(stream, |stream| {
        count(stream, &bins, &mut counts, Options::default().length(bins.slice(..1)?))
    });
    assert_eq!(counts.to_vec().unwrap(), [1, 0, 1]);
    check::<u8, u32>(stream, 70_001, 256, 256);
    check::<u32, u32>(stream, 5001, 20_000, 20_000);
}

on_every_device! {
    of_every_length: every_length;
    small_runs_of_bytes: runs_of_bytes;
    small_with_bad_bins_and_a_stored_length: bad_bins_and_a_stored_length;
}
