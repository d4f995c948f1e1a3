//! `upsweep spmv`. The expected products are those of SciPy's `mmread(A) @ x`.

use super::*;

fn folder(kind: &str, body: &str) -> Folder {
    let matrix = format!("%%MatrixMarket matrix coordinate {kind}\n{}\n", body.replace(", ", "\n"));
    folder_with("1 10 100").with("a.mtx", matrix)
}

#[test]
fn every_field_and_symmetry() {
    let cases = [
        ("real general", "3 3 3, 3 1 .5, 1 2 -2e0, 3 1 1", "-20.0 0.0 1.5"),
        ("integer general", "1 3 2, 1 1 9007199254740993, 1 3 1", "9007199254741093"),
        ("pattern general", "2 3 2, 2 3, 2 1", "0.0 101.0"),
        ("integer symmetric", "3 3 3, 1 1 5, 2 1 2, 2 3 3", "25 302 30"),
        ("real skew-symmetric", "3 3 2, 2 1 2, 3 3 1", "-20.0 2.0 100.0"),
        ("pattern skew-symmetric", "3 3 1, 3 1", "-100.0 0.0 1.0"),
        ("double hermitian", "3 3 1, 3 1 2", "200.0 0.0 2.0"),
        ("real general", "2 3 0", "0.0 0.0"),
        ("real general", "0 3 0", ""),
    ];
    for (kind, body, expected) in cases {
        assert_eq!(folder(kind, body).numbers("upsweep spmv a.mtx in.txt"), expected, "{kind}");
    }
}

#[test]
fn the_layout_is_free() {
    let text = "\u{feff}%%matrixmarket MATRIX Coordinate Real GENERAL\r\n\r\n% a comment\r\n \r\n%\r\n\
                \x20 2\t3  2 \r\n\r\n1\t3\t+2.5E-1\r\n% aside\r\n 2 1 NaN % unknown";
    let folder = folder_with("1 10 100").with("a.mtx", text);
    assert_eq!(folder.numbers("upsweep spmv - in.txt < a.mtx"), "25.0 nan");
}

#[test]
fn the_type_holds_both_operands() {
    let folder = folder("integer general", "1 3 2, 1 1 3, 1 2 -1");
    let product = |dtype| folder.numbers(&format!("upsweep spmv a.mtx - --dtype {dtype} < in.txt"));
    assert_eq!(
        ["u8", "i64", "u64", "f16", "f32"].map(product),
        ["-7", "-7", "-7.0", "-7.0", "-7.0"]
    );
    folder.output("upsweep spmv a.mtx in.txt -o y.bin");
    assert_eq!(folder.read("y.bin"), (-7i64).to_le_bytes());
}

#[test]
fn a_file_of_many_pieces() {
    let rows = 60_000;
    let entries: String =
        (1..=rows).rev().map(|row| format!(", {row} {} {row}", row % 3 + 1)).collect();
    let folder = folder("integer general", &format!("{rows} 3 {rows}{entries}"));
    let expected: String =
        (1..=rows).map(|row| format!("{}\n", row * 10u32.pow(row % 3))).collect();
    assert_eq!(folder.output("upsweep spmv a.mtx in.txt"), expected);
    folder.assert_fails(
        "sed '50000,$s/ / x/' a.mtx | upsweep spmv - in.txt",
        "input: line 50000: the column",
    );
}

#[test]
fn bad_matrices_are_refused() {
    let cases = [
        ("complex general", "3 3 0", "the field is \"complex\""),
        ("real upper", "3 3 0", "the symmetry is \"upper\""),
        ("real", "3 3 0", "not with a banner like"),
        ("real general", "% nothing more", "the file ends before the matrix's size"),
        ("real general", "3 3", "line 2: \"3 3\" is not the numbers of rows, columns and entries"),
        ("real general", "3000000000 3 0", "a side may be at most 2147483647"),
        ("real symmetric", "2 3 0", "2 by 3, but its symmetry needs a square"),
        (
            "real general",
            "3 3 99999999999999, 1 1 1",
            "says 99999999999999 entries, but the file has 1",
        ),
        ("real general", "3 3 1, 1 1 1, 2 2 2", "says 1 entries, but the file has 2"),
        ("real general", "3 3 1, 0 1 1", "line 3: the row is \"0\", but must be from 1 to 3"),
        ("real general", "3 3 1, 1 4 1", "line 3: the column is \"4\", but must be from 1 to 3"),
        ("real general", "3 3 1, 1 1", "is not a row, a column and a value"),
        ("real general", "3 3 1, 1 1 2 500", "is not a row, a column and a value"),
        ("real general", "3 3 1, 1 1 2,5", "\"2,5\" is not a number"),
        ("real general", "3 3 1, 1 1 1e999", "\"1e999\" does not fit"),
        ("integer general", "3 3 1, 1 1 2.5", "\"2.5\" is not whole"),
        ("real general", "3 2 0", "the matrix has 2 columns, but the vector 3 items"),
    ];
    for (kind, body, message) in cases {
        folder(kind, body).assert_fails("upsweep spmv a.mtx in.txt -o y.npy", message);
    }
}

#[test]
fn the_array_format_serves_as_the_matrix_and_as_the_vector() {
    let dense = |kind: &str, body: &str| {
        format!("%%MatrixMarket matrix array {kind}\n{}\n", body.replace(", ", "\n"))
    };
    for (kind, body, expected) in [
        ("real general", "2 3, 1, 2, 3, 4, 5, 6.5", "531.0 692.0"),
        ("integer symmetric", "3 3, 1, 2, 3, 4, 5, 6", "321 542 653"),
        ("integer skew-symmetric", "3 3, 1, 2, 3", "-210 -299 32"),
    ] {
        let x = dense("integer general", "3 1, 1, 10, 100");
        let folder = Folder::new().with("a.mtx", dense(kind, body)).with("x.mtx", x);
        assert_eq!(folder.numbers("gzip a.mtx; upsweep spmv a.mtx.gz x.mtx"), expected);
        folder.assert_fails(
            "head -4 x.mtx | upsweep spmv a.mtx.gz",
            "says 3 entries, but the file has 2",
        );
    }
}

#[test]
fn unsigned_values_have_all_64_bits() {
    let folder = folder("unsigned-integer general", "1 3 2, 1 1 18446744073709551605, 1 2 1");
    assert_eq!(folder.numbers("upsweep spmv a.mtx in.txt"), u64::MAX.to_string());
    folder.assert_fails("printf '1\\n11\\n0' | upsweep spmv a.mtx", "row 1 overflows u64");
    folder.assert_fails("printf '1\\n-1\\n0' | upsweep spmv a.mtx", "does not fit i64");
}

#[test]
fn other_files_are_refused() {
    let folder = folder("real general", "3 3 0").with_numpy("rows.npy");
    folder.assert_fails("upsweep spmv a.mtx a.mtx", "read only as spmv's matrix");
    folder.assert_fails("upsweep spmv in.txt a.mtx", "in.txt: the file starts with \"1\"");
    folder.assert_fails("upsweep spmv a.mtx rows.npy", "must have one dimension or one column");
    folder.assert_fails("upsweep spmv - - < a.mtx", "cannot both come from standard input");
}
