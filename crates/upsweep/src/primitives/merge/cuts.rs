//! Cutting two sorted inputs into parts that can be done side by side. `cuda/cuts.cuh` is the GPU's
//! twin. Whatever the keys, a cut lies within the inputs.

use crate::base::element::Word;
use crate::base::key_map::KeyMap;
use crate::parts::merge_path::taken_from_left;
use crate::parts::segments::HostSegments;

/// How many items of each input lie before it.
pub(super) type Cut = [usize; 2];

#[derive(Clone, Copy)]
pub(super) struct Inputs<'a, W> {
    pub map: KeyMap,
    pub lefts: &'a [W],
    pub rights: &'a [W],
}

impl<W: Word> Inputs<'_, W> {
    pub fn len(self) -> usize {
        self.lefts.len() + self.rights.len()
    }

    pub fn end(self) -> Cut {
        [self.lefts.len(), self.rights.len()]
    }

    /// The items between two cuts. An input has none if they cross in it.
    pub fn between(self, [left, right]: Cut, [left_end, right_end]: Cut) -> Self {
        let lefts = &self.lefts[left..left_end.max(left)];
        Self { lefts, rights: &self.rights[right..right_end.max(right)], ..self }
    }

    /// After the first `count` items of the stable merge, or after all.
    pub fn cut(self, count: usize) -> Cut {
        let (Self { map, lefts, rights }, count) = (self, count.min(self.len()));
        let is_less = |left, right| map.image(rights[right]) < map.image(lefts[left]);
        let left = taken_from_left(self.end(), count, is_less);
        [left, count - left]
    }

    /// After `count` items or one fewer, so that each key's n-th copies are on the same side.
    ///
    /// A merge takes all of a key's left copies first. This trades half of their surplus for right
    /// ones, as far as there are any.
    pub fn paired_cut(self, count: usize) -> Cut {
        let [left, right] = self.cut(count);
        let Some(&next) = self.rights.get(right) else { return [left, right] };
        let is_copy = |&key: &W| self.map.image(key) == self.map.image(next);
        let last_copies = |keys: &[W]| keys.len() - keys.partition_point(|key| !is_copy(key));
        let surplus =
            last_copies(&self.lefts[..left]).saturating_sub(last_copies(&self.rights[..right]));
        match self.rights[right..].partition_point(is_copy) {
            waiting if waiting <= surplus / 2 => [left - waiting, right + waiting],
            _ => [left - surplus.div_ceil(2), right + surplus / 2],
        }
    }
}

/// Inputs whose segments are merged pair by pair. A *position* counts the items of all the merged
/// segments, laid end to end.
#[derive(Clone, Copy)]
pub(super) struct Segmented<'a, W> {
    pub all: Inputs<'a, W>,
    /// `None` if each input is one segment.
    pub segments: Option<[HostSegments<'a>; 2]>,
    pub count: usize,
}

impl<'a, W: Word> Segmented<'a, W> {
    /// Where a segment starts, or for `count`, where the last one ends.
    pub fn start(&self, segment: usize) -> Cut {
        match self.segments {
            Some(sides) => sides.map(|side| side.start(segment)),
            None => self.all.end().map(|len| segment * len),
        }
    }

    pub fn position(&self, [left, right]: Cut) -> usize {
        let origin = self.start(0);
        left + right - origin[0] - origin[1]
    }

    pub fn len(&self) -> usize {
        self.position(self.start(self.count))
    }

    /// How many segments start before a position.
    pub fn starting_before(&self, position: usize) -> usize {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            match self.position(self.start(middle)) < position {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        low
    }

    /// The first and the last cut of the part of a segment that lies between two cuts.
    pub fn part(&self, segment: usize, from: Cut, to: Cut) -> [Cut; 2] {
        let (start, end) = (self.start(segment), self.start(segment + 1));
        [[0, 1].map(|side| start[side].max(from[side])), [0, 1].map(|side| end[side].min(to[side]))]
    }

    /// The cut at a position that is not before `from`. `cut` finds it within one segment.
    pub fn cut_after(
        &self,
        from: Cut,
        position: usize,
        cut: impl Fn(Inputs<'a, W>, usize) -> Cut,
    ) -> Cut {
        let Some(segment) = self.starting_before(position).checked_sub(1) else { return from };
        let [start, end] = self.part(segment, from, self.all.end());
        let [left, right] = cut(self.all.between(start, end), position - self.position(start));
        [start[0] + left, start[1] + right]
    }
}
