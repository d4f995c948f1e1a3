//! Cutting a merge into pieces that can be done side by side (Green, McColl and Bader, "GPU merge
//! path", 2012). `merge_path.cuh` is the GPU's twin.
//!
//! The first `count` items of a merge are the first `i` of its left run and the first `count - i`
//! of its right. A binary search finds the least `i` at which the last of the right ones goes
//! before the next left one.

/// How many of the first `count` items of a stable merge are from its left run.
///
/// `right_goes_first` is given an index into each run, within their `lengths`. Whatever it answers,
/// neither run is asked for more items than it has.
#[inline]
pub(crate) fn taken_from_left(
    [left_len, right_len]: [usize; 2],
    count: usize,
    right_goes_first: impl Fn(usize, usize) -> bool,
) -> usize {
    let (mut low, mut high) = (count.saturating_sub(right_len), count.min(left_len));
    while low < high {
        let middle = low.midpoint(high);
        let is_enough = right_goes_first(middle, count - 1 - middle);
        (low, high) = if is_enough { (low, middle) } else { (middle + 1, high) };
    }
    low
}

#[test]
fn ties_go_to_the_left_run() {
    let (lefts, rights) = ([1, 2, 2, 5], [0, 2, 6]);
    let cut = |count| taken_from_left([4, 3], count, |left, right| rights[right] < lefts[left]);
    assert_eq!([0, 1, 2, 3, 4, 5, 6, 7].map(cut), [0, 0, 1, 2, 3, 3, 4, 4]);
}
