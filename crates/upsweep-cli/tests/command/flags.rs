//! `compact --flags` and `scan --segments`.

use super::*;

#[test]
fn flags_are_booleans_or_numbers_in_any_format() {
    let folder =
        folder_with("1.5 2.5 3.5 4.5").with_numpy("bool.npy").with("raw.bin", [9, 0, 0, 1]);
    let texts =
        ["1\n0\n0\n-2\n", "0.5\n0.0\n-0.0\nnan", "\u{feff}TRUE\r\nFALSE\r\nfalse\r\n\"True\"\r\n"];
    for text in texts {
        fs::write(folder.path("flags.txt"), text).unwrap();
        assert_eq!(folder.numbers("upsweep compact in.txt --flags flags.txt"), "1.5 4.5", "{text}");
    }
    folder
        .output("printf '%s\\n' -0.0 256 0 1e-30 | upsweep compact - --flags bool.npy -o two.npy");
    assert_eq!(folder.numbers("printf '7\\n8\\n' | upsweep compact - --flags two.npy"), "8");
    assert_eq!(folder.numbers("upsweep compact in.txt --flags raw.bin"), "1.5 4.5");
    assert_eq!(folder.numbers("printf '0\\n0\\n0\\n0\\n' | upsweep compact in.txt --flags -"), "");
}

#[test]
fn a_scan_starts_anew_at_flags() {
    let folder = folder_with("1 2 3 4").with_numpy("bool.npy");
    let scan = |options: &str| {
        folder.numbers(&format!("upsweep scan in.txt --segments bool.npy {options}"))
    };
    assert_eq!(scan(""), "1 3 6 4");
    assert_eq!(scan("--backward --op mul"), "6 6 3 4");
    assert_eq!(scan("--exclusive"), "0 1 3 0");
    folder.assert_fails("echo 1 | upsweep scan in.txt --segments -", "4 items but 1 flags");
}

#[test]
fn bad_flags_are_refused() {
    let folder = folder_with("1 2").with_numpy("bool.npy").with("words.txt", "true\nmaybe\n");
    folder.assert_fails(
        "upsweep compact in.txt --flags bool.npy -o out.txt",
        "there are 2 items but 4 flags",
    );
    folder.assert_fails(
        "upsweep compact in.txt --flags words.txt",
        "line 2: \"maybe\" is not true, false or a number",
    );
    folder.assert_fails(
        "upsweep compact - --flags - < in.txt",
        "cannot both come from standard input",
    );
    folder.assert_fails("printf '1\\nNA\\n' | upsweep compact in.txt --flags -", "line 2: \"NA\"");
}
