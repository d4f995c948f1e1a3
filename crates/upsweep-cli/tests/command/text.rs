//! Text as people save it gives the clean result, or a message that names the line.

use crate::{Folder, folder_with};

#[test]
fn encodings_and_layouts_do_not_change_the_result() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        "\u{feff}3\r\n-1\r\n2\r\n".encode_utf16().flat_map(bytes).collect::<Vec<_>>()
    };
    for contents in [
        b"3\n-1\n2".to_vec(),
        b"3\r\n-1\r\n2\r\n".to_vec(),
        b"3\r-1\r2\r".to_vec(),
        "\u{feff}3\n-1\n2\n".into(),
        "\n  +3\t\n\n-01\u{a0}\n \n\"2\"\n\n".into(),
        b"3,\n,\n-1;;\n\"2\", \n".to_vec(),
        b"# counts\n#\n#no space, here\n3\n#4\n-1\n2\n".to_vec(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        let folder = Folder::new().with("in.txt", &contents);
        assert_eq!(folder.numbers("upsweep sort in.txt"), "-1 2 3", "{contents:?}");
        assert_eq!(folder.numbers("upsweep sort - < in.txt"), "-1 2 3", "{contents:?}");
    }
}

#[test]
fn a_blank_line_is_refused_where_positions_matter() {
    let matrix = "%%MatrixMarket matrix coordinate real general\n1 3 0\n";
    for (gapped, line) in
        [("30\n\n10\n20\n", 2), ("3\r\n1\r\n , \r\n# note\r\n2", 3), ("\r3\r1\r2", 1)]
    {
        let folder = folder_with("1 2 3").with("gap", gapped).with("a.mtx", matrix);
        for arguments in [
            "sort gap --indices",
            "sort gap --values in.txt --values-out out",
            "sort in.txt --values gap --values-out out",
            "scan gap",
            "scan in.txt --segments gap",
            "compact gap --flags in.txt",
            "compact in.txt --flags gap",
            "unique gap --ids out",
            "spmv a.mtx gap",
        ] {
            let message = format!("gap: line {line}: the line is blank");
            folder.assert_fails(&format!("upsweep {arguments}"), &message);
        }
        assert_eq!(folder.output("upsweep unique gap"), folder.output("upsweep sort gap"));
        assert_eq!(folder.output("upsweep reduce gap | wc -l").trim(), "1");
    }
}

#[test]
fn a_heading_and_the_end_may_have_blank_lines() {
    let folder = Folder::new().with("in.txt", "\n# prices\n\n30\n# aside\n10\n\n \n# end\n");
    assert_eq!(folder.numbers("upsweep sort in.txt --indices"), "1 0");
}

#[test]
fn a_large_file_has_blank_lines_only_where_it_has_them() {
    // Some piece then ends at each byte of a line.
    for first in ["1", "11", "111"] {
        let lines = format!("{first}\r\n{}", "0\r\n".repeat(200_000));
        let folder = Folder::new().with("in.txt", &lines).with("gap", format!("{lines}\r\n1"));
        assert_eq!(folder.numbers("upsweep scan in.txt | tail -1"), first);
        folder.assert_fails("upsweep scan gap", "line 200002: the line is blank");
    }
}

#[test]
fn one_float_makes_the_array_f64() {
    let folder = folder_with("NaN 1e3 +1 inf .5 -Infinity 0 -0 1E-7");
    assert_eq!(folder.numbers("upsweep sort in.txt"), "-inf -0.0 0.0 1e-7 0.5 1.0 1000.0 inf nan");
}

#[test]
fn floats_print_in_their_shortest_form() {
    let folder = folder_with("0.1 -2.5");
    for dtype in ["f16", "bf16", "f32", "f64"] {
        assert_eq!(folder.numbers(&format!("upsweep sort in.txt --dtype {dtype}")), "-2.5 0.1");
    }
}

#[test]
fn integer_types_take_whole_numbers_in_float_notation() {
    let folder = folder_with("1.000000000000000000e+00 -0.0 1e3 2500e-2 9007199254740993.0 -.5e1");
    assert_eq!(
        folder.numbers("upsweep sort in.txt --dtype i64"),
        "-5 0 1 25 1000 9007199254740993"
    );
    for field in ["1.5", "1e-1", "1.0000000000000000001", "nan", "inf"] {
        let message = format!("line 1: \"{field}\" is not a whole number");
        folder_with(field).assert_fails("upsweep sort in.txt --dtype i32", &message);
    }
}

#[test]
fn large_integers_are_never_rounded_unasked() {
    let extremes = "-9223372036854775808 9223372036854775807";
    assert_eq!(folder_with(extremes).numbers("upsweep sort in.txt"), extremes);

    let folder = folder_with("1 18446744073709551615");
    folder.assert_fails("upsweep sort in.txt", "line 2: \"18446744073709551615\" does not fit i64");
    assert_eq!(folder.numbers("upsweep sort in.txt --dtype u64"), "1 18446744073709551615");

    let folder = folder_with("0.5 9007199254740992 9007199254740993");
    folder.assert_fails("upsweep sort in.txt", "line 3: \"9007199254740993\" would be rounded");
    assert_eq!(folder.numbers("upsweep reduce in.txt --op max --dtype f64"), "9007199254740992.0");
}

#[test]
fn numbers_beyond_the_type_are_refused() {
    for (field, dtype) in
        [("256", "u8"), ("-1", "u64"), ("1e40", "i64"), ("1e39", "f32"), ("70000", "f16")]
    {
        let script = format!("upsweep sort in.txt --dtype {dtype}");
        folder_with(field).assert_fails(&script, &format!("does not fit {dtype}"));
    }
}

#[test]
fn a_bad_line_is_named() {
    for field in ["price", "1,5", "1 2", "#DIV/0!", "12%", "0x10", "-"] {
        for end in ["\n", "\r\n", "\r"] {
            let folder = Folder::new().with("in.txt", ["1", "", field, "oops"].join(end));
            folder.assert_fails("upsweep sort in.txt -o out.txt", "in.txt: line 3: ");
        }
    }
}

#[test]
fn characters_that_only_look_like_a_number_are_explained() {
    for field in ["\u{2212}5", "\u{ff15}"] {
        folder_with(field).assert_fails("upsweep sort in.txt", "use only ASCII digits and signs");
    }
}

#[test]
fn the_first_bad_line_of_a_large_file_is_named() {
    let lines = "12345\r\n".repeat(200_000);
    let folder = Folder::new().with("in.txt", format!("{lines}first\r\n{lines}second"));
    folder.assert_fails("upsweep reduce in.txt", "line 200001: \"first\" is not a number");
}

#[test]
fn binary_data_is_not_taken_for_text() {
    let folder = Folder::new().with("in", b"a\0\0\0b\0\0\0");
    folder.assert_fails("upsweep sort in", "must end in .bin");
}

#[test]
fn a_first_line_is_a_heading_unless_it_was_meant_as_a_number() {
    let sum = |first: &str, options: &str| {
        format!("printf '%s\\n' '{first}' 3 1 | upsweep reduce {options}")
    };
    let folder = Folder::new();
    for first in ["price", "unit price", "\"Q1\"", "Größe"] {
        assert_eq!(folder.numbers(&sum(first, "-")), "4", "{first}");
    }
    assert_eq!(folder.numbers(&sum("10", "")), "14");
    assert_eq!(folder.numbers(&sum("10", "--header")), "4");
    for first in ["12%", "$5", "12 kg", "#VALUE!", "1,5", "1 234"] {
        folder.assert_fails(&sum(first, ""), "line 1: ");
    }
    folder.assert_fails(&sum("price", "--no-header"), "line 1: \"price\" is not a number");
}
