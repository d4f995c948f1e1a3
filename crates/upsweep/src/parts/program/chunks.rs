//! An expression whose columns go through a GPU in [`Chunks`].

use std::ops::Range;

use super::{AnyArgument, AnyFused};
use crate::base::Result;
use crate::parts::chunks::{Chunks, Footprint, Resident};
use crate::runtime::{AnyView, Stream};

impl<'a> AnyFused<'a> {
    /// Each argument's array, with whether it is a column.
    fn arrays(&self) -> Result<impl Iterator<Item = (AnyView<'a>, bool)>> {
        Ok(self.arguments.iter().zip(self.program()?.inputs()).filter_map(|(argument, port)| {
            match *argument {
                AnyArgument::Array(view) => Some((view, !port.is_table)),
                AnyArgument::Scalar(view) | AnyArgument::PerRow(view) => Some((view, false)),
                AnyArgument::InPlace(_) => None,
            }
        }))
    }

    pub(crate) fn footprint(&self, len: usize) -> Result<Footprint> {
        Ok(self.arrays()?.fold(
            Footprint::of(len),
            |footprint, (view, is_column)| match is_column {
                true => footprint.input(view),
                false => footprint.resident(view),
            },
        ))
    }

    /// Calls `work` with each chunk as an expression, whose positions are still the whole array's. The
    /// caller has [bound](Self::bind) it.
    pub(crate) fn for_each_chunk(
        &self,
        stream: &Stream,
        chunks: Chunks,
        work: &mut dyn FnMut(Range<usize>, &AnyFused) -> Result<()>,
    ) -> Result<()> {
        let columns = Vec::from_iter(self.arrays()?.filter(|it| it.1).map(|it| it.0));
        let others = self.arrays()?.filter(|it| !it.1).map(|it| Resident::new(stream, it.0));
        let (others, ports) = (others.collect::<Result<Vec<_>>>()?, self.program()?.inputs());
        chunks.for_each(stream, &columns, &mut |range, columns| {
            let mut chunk = self.clone().with_len(range.len());
            (chunk.first, chunk.width) = (self.first + range.start, self.width.or(chunks.pitch()));
            let rows = (self.first + range.end).div_ceil(chunk.width.unwrap_or(1).max(1));
            let (mut columns, mut others) =
                (columns.iter().copied(), others.iter().map(Resident::view));
            for (argument, port) in chunk.arguments.iter_mut().zip(ports) {
                let mut other = || others.next().expect("each was listed");
                match argument {
                    AnyArgument::Array(view) if !port.is_table => {
                        *view = columns.next().expect("each was listed")
                    }
                    AnyArgument::Array(view) | AnyArgument::Scalar(view) => *view = other(),
                    AnyArgument::PerRow(view) => *view = other().slice(0..rows)?,
                    AnyArgument::InPlace(_) => {}
                }
            }
            work(range, &chunk)
        })
    }
}
