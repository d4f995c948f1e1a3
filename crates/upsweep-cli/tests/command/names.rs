//! A file holds what its name says, or the name is refused.

use super::*;

#[test]
fn any_input_and_output_may_be_packed() {
    let folder = folder_with("3 1 2");
    for (packing, unpack) in [("gz", "gzip -d"), ("bz2", "upsweep decompress")] {
        for format in ["txt", "csv", "npy", "bin"] {
            let name = format!("out.{format}.{packing}");
            folder.output(&format!(
                "upsweep sort in.txt -o {name}; upsweep sort in.txt -o plain.{format}"
            ));
            folder.output(&format!("{unpack} < {name} | cmp - plain.{format}"));
            assert_eq!(folder.numbers(&format!("upsweep scan {name} --dtype i64")), "1 3 6");
        }
        assert_eq!(folder.numbers(&format!("upsweep scan < out.npy.{packing}")), "1 3 6");
        let lines = format!("upsweep sort --lines --descending out.txt.{packing}");
        assert_eq!(folder.numbers(&lines), "3 2 1");
        let suffixes = folder.output(&format!("upsweep suffix-array out.txt.{packing}"));
        assert_eq!(suffixes, folder.output("upsweep suffix-array plain.txt"));
        folder.assert_fails(
            &format!("head -c -3 out.txt.{packing} | upsweep reduce"),
            "standard input",
        );
    }
}

#[test]
fn raw_items_may_start_as_a_packed_file_does() {
    let folder = Folder::new().with("in.bin", [0x1f, 0x8b, 8]);
    assert_eq!(folder.numbers("upsweep sort in.bin --dtype u8"), "8 31 139");
}

#[test]
fn other_formats_are_refused_by_name() {
    let folder = folder_with("1").with("in.parquet", "PAR1").with("in.jsonl", "{}\n[]\n");
    folder.assert_fails("upsweep sort in.parquet", "the Python package");
    for name in ["x.parquet", "x.arrow", "x.npz", "x.xlsx", "x.xz", "x.zip.gz", "x.json", "x.mtx"] {
        folder.assert_fails(
            &format!("upsweep sort in.txt -o {name}"),
            &format!("cannot write {name}"),
        );
    }
    folder.assert_fails("upsweep compress in.txt -o x.gz", "compress writes .bz2");
    folder.assert_fails("upsweep unique in.txt --counts -o x.npy", "cannot hold lines or a table");
    folder.output("upsweep sort --lines in.jsonl -o in.jsonl");
    assert_eq!(folder.read("in.jsonl"), b"[]\n{}\n");
}
