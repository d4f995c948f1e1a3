//! Each reader is given sound files with seeded damage. `UPSWEEP_FUZZ` multiplies the rounds.

use fastrand::Rng;

use super::*;

const ROUNDS: u64 = 30;

/// What the formats give a meaning, and numbers at their types' edges.
const TOKENS: &str = "\n|\r| |\0|-|+|.|,|e|%|# |\"|'|(|)|0|1|-1|1e999|nan|inf|255|2147483647|\
    4294967296|-9223372036854775808|18446744073709551615|True|NA|;|\t|#|<|>|\u{feff}|\u{2212}|\u{a0}|\u{130}";

fn harm(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let tokens: Vec<&str> = TOKENS.split('|').collect();
    let token = tokens[rng.usize(..tokens.len())].bytes();
    let start = rng.usize(..=bytes.len());
    let end = bytes.len().min(start + rng.usize(..8));
    match rng.u8(..8) {
        0 => bytes.truncate(start),
        1 => drop(bytes.drain(start..end)),
        2 => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
        3 => bytes[start..end].iter_mut().take(1).for_each(|byte| *byte ^= 1 << rng.u8(..8)),
        4 => drop(bytes.splice(start..start, token)),
        // The length stays, which a binary header needs.
        5 => bytes[start..].iter_mut().zip(token).for_each(|(byte, new)| *byte = new),
        _ => {
            let Some(digit) = (start..bytes.len()).find(|&at| bytes[at].is_ascii_digit()) else {
                return;
            };
            let growth = token.len() - 1;
            bytes.splice(digit..=digit, token);
            // A `.npy` header makes the room from its padding.
            if let Some(padding) = bytes.windows(growth + 2).position(|run| run.trim_ascii() == b"")
            {
                bytes.drain(padding..padding + growth);
            }
        }
    }
}

/// The command must succeed, or fail with one line, whatever `name` holds.
fn fuzz(name: &str, samples: &[Vec<u8>], arguments: &str) {
    let factor = std::env::var("UPSWEEP_FUZZ").map_or(1, |text| text.parse().unwrap());
    let folder = Folder::new().with("three.txt", "1\n2\n3\n");
    // A damaged size may ask for any amount of memory.
    let script = format!("ulimit -v 1000000; exec upsweep --threads 1 {arguments}");
    for round in 0..ROUNDS * factor {
        let mut rng = Rng::with_seed(round).fork();
        let mut bytes = samples[rng.usize(..samples.len())].clone();
        (0..rng.u8(1..4)).for_each(|_| harm(&mut rng, &mut bytes));
        fs::write(folder.path(name), &bytes).unwrap();
        let Output { status, stderr, .. } = folder.run(&script);
        let stderr = String::from_utf8_lossy(&stderr);
        let is_orderly = match status.code() {
            Some(0) => stderr.lines().all(|line| line.starts_with("upsweep: warning: left out")),
            Some(1) => stderr.starts_with("upsweep: ") && stderr.lines().count() == 1,
            _ => false,
        };
        assert!(is_orderly, "b\"{}\" gave {status}: {stderr}", bytes.escape_ascii());
    }
}

#[test]
fn numpy_files() {
    let names = [
        "int32",
        "float16",
        "float64-big-endian",
        "rows-fortran",
        "uint16-version-2",
        "empty",
        "dates",
        "block-fortran",
    ];
    fuzz("in.npy", &names.map(|name| numpy_file(&format!("{name}.npy"))), "sort in.npy");
}

#[test]
fn text_files() {
    let utf16 = "\u{feff}1\r\n-20\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let samples = ["# a\n1\n-2\n300\n".into(), "\"1.5\",,\r\n-2e3\r\ninf".into(), utf16];
    for dtype in ["", "--dtype u8", "--dtype f16"] {
        fuzz("in.txt", &samples, &format!("scan in.txt {dtype}"));
    }
    fuzz("in.txt", &samples, "sort --lines in.txt");
}

#[test]
fn tables() {
    let samples = [
        "name,price\n\"a, \"\"b\"\"\",1.5\n\"c\r\nd\",\nNA,-2\n,\n".into(),
        "sep=;\r\nname;price;\r\nb;2;\r\n\"a\";1;".into(),
        "# name price\n1 2\n# aside\n3 4\n".into(),
    ];
    for arguments in ["sort --by 2:desc --by 1", "reduce --by 1 --skip-footer 1", "scan"] {
        fuzz("in.csv", &samples, &format!("{arguments} in.csv"));
    }
}

#[test]
fn flag_files() {
    fuzz("flags.txt", &["true\n0\n2.5\n".into()], "compact three.txt --flags flags.txt");
    fuzz("flags.npy", &[numpy_file("bool.npy")], "compact three.txt --flags flags.npy");
}

#[test]
fn matrix_market_files() {
    let samples = [
        "array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n",
        "coordinate real general\n% a\n2 3 3\n1 1 1.5\n2 3 -2e1\n1 2 4\n",
        "coordinate integer skew-symmetric\r\n3 3 2\r\n2 1 7\r\n3 2 -1\r\n",
        "coordinate pattern symmetric\n3 3 3\n1 1\n3 1\n3 2",
    ];
    let samples = samples.map(|rest| format!("%%MatrixMarket matrix {rest}").into());
    fuzz("a.mtx", &samples, "spmv a.mtx three.txt -o y.npy");
}
