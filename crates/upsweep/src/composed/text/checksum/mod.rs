//! The CRC-32 of a text, as zlib and PNG define it, where the text lies.

use std::array;

use crate::backend::cpu::{Cpu, HostArray};
use crate::backend::cuda::{Address, Gpu, KernelSpec, Source, Target, embed};
use crate::base::{Result, mirrored};
use crate::runtime::{Job, Operand, Stream, View};

static CRC32: Source = Source::new::<Arguments>(c"crc32", embed!["crc32.cu"]);

/// One for each entry of the kernel's table.
const THREADS: usize = 256;
/// A thread's share: long enough to outweigh the multiplications that move its remainder.
const PIECE_BYTES: usize = 1024;

/// Waits.
pub(super) fn crc32(stream: &Stream, text: View<u8>) -> Result<u32> {
    let mut crc = [0u32];
    if !text.is_empty() {
        let operands = [Operand::read("text", text), Operand::update("crc", (&mut crc).into())];
        stream.submit(Crc32 { len: text.len() }, operands)?;
    }
    Ok(crc[0])
}

/// Replaces a zero with the CRC of some bytes.
struct Crc32 {
    len: usize,
}

mirrored! {
    struct Arguments {
        arrays: [Address; 2] as [text, crc],
        len: u64,
        /// What 1, 2, 4 and so on zero bytes multiply a remainder by.
        shifts: [u32; 32],
    }
}

impl Job<2> for Crc32 {
    const NAME: &str = "checksum";

    fn run_on_cpu(&self, _: &mut Cpu, [text, crc]: [HostArray; 2]) -> Result<()> {
        crc.write()[0] = crc32fast::hash(text.read());
        Ok(())
    }

    unsafe fn run_on_cuda(&self, gpu: &mut Gpu, arrays: [Address; 2]) -> Result<()> {
        let [kernel] = gpu.kernels([spec(gpu.target)])?;
        let shifts = array::from_fn(|bit| shift(1 << bit));
        let arguments = Arguments { arrays, len: self.len as u64, shifts };
        // The first piece may be short, so that the others are aligned.
        let blocks = (self.len + PIECE_BYTES).div_ceil(PIECE_BYTES * THREADS);
        // SAFETY: there are so many bytes and one word, and the kernel cuts each piece to the text.
        unsafe { gpu.launch(&kernel, blocks as u32, &arguments) }
    }
}

/// The polynomial 1, moved past so many bytes.
fn shift(bytes: u64) -> u32 {
    let mut one = crc32fast::Hasher::new_with_initial(1 << 31);
    one.combine(&crc32fast::Hasher::new_with_initial_len(0, bytes));
    one.finalize()
}

fn spec(target: Target) -> KernelSpec {
    KernelSpec::new(&CRC32, target, THREADS).number("PIECE_BYTES", PIECE_BYTES)
}

pub(super) fn kernels(target: Target) -> Vec<KernelSpec> {
    vec![spec(target)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{on_every_device, random};

    fn any_length_and_alignment(stream: &Stream) {
        assert_eq!(crc32(stream, b"123456789".into()).unwrap(), 0xcbf4_3926);
        let bytes = random::<u8>(600_000, 1);
        let on_device = stream.upload(&bytes).unwrap();
        for start in [0, 1, 16, 1023] {
            for len in [0, 1, 15, 17, 1024, 1025, PIECE_BYTES * THREADS, 590_001] {
                let crc = crc32(stream, on_device.slice(start..start + len).unwrap()).unwrap();
                assert_eq!(crc, crc32fast::hash(&bytes[start..][..len]), "{len} from {start}");
            }
        }
    }

    on_every_device! {
        small: any_length_and_alignment;
    }
}
