//! Cutting two sorted inputs into parts that can be done side by side. `cuda/cuts.cuh` is the GPU's
//! twin. Whatever the keys, a cut lies within the inputs.

use crate::base::element::Word;
use crate::base::key_map::KeyMap;
use crate::parts::merge_path::taken_from_left;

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
