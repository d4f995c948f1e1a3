//! What other algorithms' jobs use of the selections.

pub(crate) use super::cpu::least::first_of_least;
