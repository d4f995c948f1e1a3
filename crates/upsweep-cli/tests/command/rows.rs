//! 2-D arrays. Both `rows` files hold `[[3, 1, 2], [9, 9, -4]]`, and `cube.npy` has three dimensions.

use super::Folder;

#[test]
fn sort_works_row_by_row_in_either_order() {
    for name in ["rows.npy", "rows-fortran.npy"] {
        let folder = Folder::new().with_numpy(name).with_numpy("rows.npy");
        let sort = |options: &str| folder.numbers(&format!("upsweep sort {name} {options}"));
        assert_eq!(sort(""), "1 2 3 -4 9 9");
        assert_eq!(sort("--indices --descending"), "0 2 1 0 1 2");
        assert_eq!(
            sort("--descending -o keys.npy --values rows.npy --values-out -"),
            "3 2 1 9 9 -4"
        );
        assert_eq!(folder.numbers("upsweep sort keys.npy"), "1 2 3 -4 9 9");
    }
}

#[test]
fn scan_and_reduce_work_row_by_row_in_either_order() {
    for name in ["rows.npy", "rows-fortran.npy"] {
        let folder = Folder::new().with_numpy(name);
        assert_eq!(folder.numbers(&format!("upsweep scan {name}")), "3 4 6 9 18 14");
        let backward = format!("upsweep scan {name} --backward --exclusive");
        assert_eq!(folder.numbers(&backward), "3 2 0 5 -4 0");
        assert_eq!(folder.numbers(&format!("upsweep reduce {name} --op min")), "1 -4");
        assert_eq!(folder.numbers(&format!("upsweep reduce {name} -o sums.npy")), "");
        assert_eq!(folder.numbers("upsweep scan sums.npy"), "6 20");
    }
}

/// `row-flags.npy` holds `[[False, False, True], [False, True, False]]`, in Fortran order.
#[test]
fn flags_may_have_rows() {
    let folder = Folder::new().with_numpy("rows.npy").with_numpy("row-flags.npy");
    assert_eq!(folder.numbers("upsweep scan rows.npy --segments row-flags.npy"), "3 4 2 9 9 5");
    assert_eq!(folder.numbers("upsweep compact rows.npy --flags row-flags.npy"), "2 9");
}

#[test]
fn other_shapes_are_refused() {
    let folder = super::folder_with("1 2 3 4 5 6").with_numpy("rows.npy").with_numpy("cube.npy");
    folder.assert_fails(
        "upsweep scan rows.npy --segments in.txt",
        "the items have shape [2, 3] but the flags [6]",
    );
    folder.assert_fails("upsweep sort cube.npy", "unsupported shape [1, 2, 3]");
    folder.assert_fails(
        "upsweep sort rows.npy --values in.txt --values-out out.txt",
        "the keys have shape [2, 3] but the values [6]",
    );
}
