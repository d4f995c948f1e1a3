//! `.npy` and `.bin` files, sound and damaged.

use std::fs::File;

use npyz::NpyFile;

use crate::{Folder, folder_with, numpy_file};

/// The type and the items of a one-dimensional `.npy` file.
fn load<T: npyz::Deserialize>(bytes: &[u8]) -> (String, Vec<T>) {
    let file = NpyFile::new(bytes).unwrap();
    assert_eq!(file.shape().len(), 1);
    (file.dtype().descr(), file.into_vec().unwrap())
}

#[test]
fn reads_what_numpy_writes() {
    for (name, sorted) in [
        ("int32.npy", "-1 -1 0 3 2147483647"),
        ("float64-big-endian.npy", "-1e300 -0.0 0.0 2.5 nan"),
        ("float16.npy", "-3.0 0.1 1.0 2048.0"),
        ("uint16-version-2.npy", "2 513 65535"),
    ] {
        assert_eq!(Folder::new().with_numpy(name).numbers(&format!("upsweep sort {name}")), sorted);
    }
}

#[test]
fn writes_npy_files_of_the_result_type() {
    let folder = Folder::new().with_numpy("int32.npy").with_numpy("float16.npy");
    folder.output("upsweep scan int32.npy -o out.npy");
    let widened = vec![3i64, 2, (1 << 31) + 1, (1 << 31) + 1, 1 << 31];
    assert_eq!(load(&folder.read("out.npy")), ("'<i8'".into(), widened));

    folder.output("upsweep sort int32.npy --indices -o out.npy");
    assert_eq!(load(&folder.read("out.npy")), ("'<i8'".into(), vec![1i64, 4, 3, 0, 2]));

    folder.output("upsweep scan float16.npy --op max -o out.npy");
    assert_eq!(load(&folder.read("out.npy")), ("'<f4'".into(), vec![2048f32; 4]));
}

#[test]
fn raw_files_need_a_type_that_divides_them() {
    let folder = Folder::new().with("in.bin", bytemuck::cast_slice(&[300u16, 7, 20]));
    folder.output("upsweep sort in.bin --dtype u16 -o out.bin");
    assert_eq!(folder.read("out.bin"), bytemuck::cast_slice::<u16, u8>(&[7, 20, 300]));
    folder.assert_fails("upsweep sort in.bin", "give --dtype");
    folder.assert_fails("upsweep sort in.bin --dtype u32", "6 bytes are no whole number of u32");
}

#[test]
fn a_file_read_in_several_pieces_keeps_its_order() {
    let items: Vec<u32> = (0..5_000_000).collect();
    let folder = Folder::new().with("in.bin", bytemuck::cast_slice(&items));
    folder.output("upsweep scan in.bin --dtype u32 --op max -o out.npy");
    folder.output("upsweep scan out.npy --op max -o out.bin");
    assert!(folder.read("out.bin") == folder.read("in.bin"));
}

#[test]
fn a_truncated_file_is_refused_wherever_it_ends() {
    let whole = numpy_file("int32.npy");
    for length in [0, 5, 9, 60, 128, whole.len() - 1] {
        let folder = Folder::new().with("in.npy", &whole[..length]);
        folder.assert_fails("upsweep sort in.npy -o out.npy", "in.npy: the file is truncated");
    }
}

#[test]
fn a_header_longer_than_its_file_is_not_allocated() {
    let folder = Folder::new().with("in.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff{}");
    folder.assert_fails("ulimit -v 1000000; upsweep --threads 1 sort in.npy", "inside its header");
}

#[test]
fn a_npy_file_may_come_down_a_pipe() {
    let folder = Folder::new().with_numpy("int32.npy");
    assert_eq!(folder.numbers("cat int32.npy | upsweep sort"), "-1 -1 0 3 2147483647");
    folder.assert_fails("head -c 140 int32.npy | upsweep sort", "5 items (20 bytes), but 12 bytes");
    folder.assert_fails("cat int32.npy int32.npy | upsweep sort", "148 bytes follow the array");
}

#[test]
fn older_spellings_of_a_header_are_read() {
    for (from, to) in [("(5,), } ", "(5L,), }"), ("'<i4'", "'=i4'")] {
        assert_eq!(edited(from, to).numbers("upsweep sort in.npy"), "-1 -1 0 3 2147483647");
    }
}

#[test]
fn booleans_stay_booleans_and_sum_to_integers() {
    let folder = Folder::new().with_numpy("bool.npy").with_numpy("scalar.npy");
    folder.output("upsweep sort bool.npy -o sorted.npy; upsweep scan bool.npy -o sums.npy");
    assert_eq!(load(&folder.read("sorted.npy")), ("'|b1'".into(), vec![false, false, true, true]));
    assert_eq!(load(&folder.read("sums.npy")), ("'<i8'".into(), vec![1i64, 1, 1, 2]));
    assert_eq!(folder.numbers("upsweep reduce bool.npy; upsweep reduce scalar.npy"), "2 2.5");
}

#[test]
fn times_keep_their_unit_and_nat_is_missing() {
    let folder = Folder::new().with_numpy("dates.npy").with_numpy("durations.npy");
    assert_eq!(folder.numbers("upsweep sort dates.npy"), "1969-12-31 2024-03-01 NA");
    folder.output("upsweep sort dates.npy --descending -o out.npy");
    assert_eq!(load(&folder.read("out.npy")), ("'<M8[D]'".into(), vec![19783, -1, i64::MIN]));
    assert_eq!(folder.numbers("upsweep reduce dates.npy --op min 2> /dev/null"), "1969-12-31");
    folder.output("upsweep scan durations.npy -o out.npy 2> /dev/null");
    assert_eq!(load(&folder.read("out.npy")), ("'<m8[ms]'".into(), vec![90, i64::MIN, 85]));
    folder.assert_fails("upsweep reduce dates.npy", "dates have no sum");
    for (unit, latest) in [("[M]',", "3618-08"), ("[s]',", "1970-01-01T05:29:43")] {
        let script = format!("LC_ALL=C sed \"s/\\[D]',/{unit}/\" dates.npy | upsweep top -k 1");
        assert_eq!(folder.numbers(&script), latest);
    }
}

/// A folder with `in.npy`, which is `int32.npy` with `to` written over `from`.
fn edited(from: &str, to: &str) -> Folder {
    let mut bytes = numpy_file("int32.npy");
    let start = bytes.windows(from.len()).position(|text| text == from.as_bytes()).unwrap();
    bytes[start..start + to.len()].copy_from_slice(to.as_bytes());
    Folder::new().with("in.npy", bytes)
}

#[test]
fn a_damaged_header_is_refused() {
    for (from, to, message) in [
        ("(5,)", "(18446744073709551615,)}", "header claims 18446744073709551615 items"),
        ("(5,)", "(18446744073709551615, 3)}", "shape [18446744073709551615, 3] is too large"),
        ("(5,)", "(4,)", "4 bytes follow the array"),
        ("(5,)", "(5,(", "not a valid .npy header"),
        ("NUMPY", "OTHER", "not a valid .npy header"),
    ] {
        edited(from, to).assert_fails("upsweep reduce in.npy", message);
    }
}

#[test]
fn unsupported_types_are_named() {
    let folder = folder_with("1").with_numpy("complex.npy").with_numpy("int32.npy");
    folder.assert_fails("upsweep sort complex.npy", "unsupported type '<c8'");
    folder.assert_fails("upsweep sort int32.npy --dtype f32", "holds i32, but --dtype says f32");
    folder.assert_fails("upsweep sort in.txt --dtype bf16 -o out.npy", "NumPy has no bf16");
    folder.assert_fails("upsweep sort absent.npy", "absent.npy: No such file");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces `ulimit -v`")]
fn too_little_memory_is_reported() {
    let folder = Folder::new();
    File::create(folder.path("in.bin")).unwrap().set_len(4 << 30).unwrap();
    let limited = "ulimit -v 1000000; upsweep --threads 1 sort --dtype u32 -o out.bin";
    folder.assert_fails(&format!("{limited} in.bin"), "not enough memory for 1073741824 items");
    folder.assert_fails(&format!("{limited} - < in.bin"), "out of memory");
}
