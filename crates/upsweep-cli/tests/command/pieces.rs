//! Long binary files are read in pieces. From standard input the same file is read whole, and is the oracle.

use crate::Folder;

/// Two pieces and a bit.
const LONG: usize = (1 << 22) + 1002;

fn npy(descriptor: &str, shape: &[usize], items: impl IntoIterator<Item = [u8; 8]>) -> Vec<u8> {
    let sides = String::from_iter(shape.iter().map(|side| format!("{side},")));
    let header = format!("{{'descr': '{descriptor}', 'fortran_order': False, 'shape': ({sides})}}");
    let start = [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:<117}\n").as_bytes()].concat();
    start.into_iter().chain(items.into_iter().flatten()).collect()
}

fn random(make: impl Fn(&mut fastrand::Rng) -> [u8; 8]) -> impl Iterator<Item = [u8; 8]> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..LONG).map(move |_| make(&mut rng))
}

#[track_caller]
fn assert_as_whole(folder: &Folder, arguments: &str) {
    let [pieces, whole] = ["in.npy -o pieces.npy", "-o whole.npy < in.npy"]
        .map(|files| folder.run(&format!("upsweep {arguments} {files}")));
    assert_eq!(pieces, whole, "{arguments}");
    if whole.status.success() {
        folder.output("cmp pieces.npy whole.npy");
    }
}

#[test]
fn floats_have_the_same_bits_in_rows_of_any_length() {
    for shape in [&[LONG][..], &[2, LONG / 2], &[LONG / 2, 2]] {
        let items = random(|rng| (rng.f64() * 1000.0).round().sqrt().to_be_bytes());
        let flags = random(|rng| rng.u64(..2).to_le_bytes());
        let folder = Folder::new()
            .with("in.npy", npy(">f8", shape, items))
            .with("flags.npy", npy("<u8", shape, flags));
        for arguments in [
            "scan",
            "scan --backward --exclusive",
            "reduce",
            "top -k 5000 --indices",
            "top --smallest",
            "compact --flags flags.npy",
        ] {
            assert_as_whole(&folder, arguments);
        }
        assert_eq!(folder.names().len(), 4);
    }
}

#[test]
fn missing_durations_are_left_out() {
    let items = random(|rng| {
        if rng.u8(..) == 0 { i64::MIN } else { rng.i64(..1000).max(-9) }.to_le_bytes()
    });
    let folder = Folder::new().with("in.npy", npy("<m8[s]", &[LONG], items));
    for arguments in ["scan", "reduce", "reduce --op min", "top --smallest --indices"] {
        assert_as_whole(&folder, arguments);
    }
}

#[test]
fn an_overflow_is_found_across_pieces() {
    let with_ends = |shape: &[usize], last: i64| {
        let item = |index| {
            [(0, i64::MAX), (LONG - 2, 1), (LONG - 1, last)].into_iter().find(|it| it.0 == index)
        };
        let items = (0..LONG).map(|index| item(index).map_or(0, |it| it.1).to_le_bytes());
        Folder::new().with("in.npy", npy("<i8", shape, items))
    };
    let folder = with_ends(&[LONG], -1);
    folder.assert_fails(
        "upsweep scan in.npy -o out.npy",
        &format!("position {} overflows", LONG - 2),
    );
    assert_eq!(folder.numbers("upsweep reduce in.npy"), i64::MAX.to_string());
    for folder in
        [with_ends(&[LONG], 0), with_ends(&[1, LONG], 0), with_ends(&[LONG / 2, 2], i64::MAX)]
    {
        for arguments in ["scan --backward", "reduce"] {
            assert_as_whole(&folder, arguments);
        }
        assert_eq!(folder.names(), ["in.npy"]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces `ulimit -v`")]
fn a_file_larger_than_memory() {
    let folder = Folder::new();
    folder.output("upsweep random -n 150000000 --dtype f32 -o in.bin");
    let limited = "ulimit -v 450000; upsweep --threads 16";
    for command in ["scan", "reduce", "top"] {
        let arguments = format!("{command} in.bin --dtype f32");
        folder.output(&format!(
            "ln -sf /dev/stdout out.bin; ln -sf /dev/stdin pipe.bin; \
             cmp <({limited} {arguments} -o out.bin) \
                 <(cat in.bin | upsweep {command} pipe.bin --dtype f32 -o out.bin)"
        ));
    }
    folder.assert_fails(&format!("{limited} sort in.bin --dtype f32"), "memory");
}
