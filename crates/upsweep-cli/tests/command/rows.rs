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
    folder.assert_fails("upsweep sort cube.npy", "text cannot hold the shape [1, 2, 3]");
    folder.assert_fails("upsweep sort rows.npy --axis 2", "--axis is 2, but");
    folder.assert_fails(
        "upsweep sort rows.npy --values in.txt --values-out out.txt",
        "the keys have shape [2, 3] but the values [6]",
    );
}

#[test]
fn text_has_a_line_for_each_row() {
    let folder = Folder::new().with_numpy("rows.npy");
    assert_eq!(folder.output("upsweep sort rows.npy"), "1 2 3\n-4 9 9\n");
    folder.output("upsweep sort rows.npy --axis 0 -o a.csv; upsweep scan a.csv -o a.tsv");
    assert_eq!(folder.read("a.csv"), b"3,1,-4\n9,9,2\n");
    assert_eq!(folder.read("a.tsv"), b"3\t4\t0\n9\t18\t20\n");
}

#[test]
fn rows_are_read_as_savetxt_writes_them() {
    for text in
        ["# x y\n1.0e+00 2.5e+00\n-3.0e+00   4.0e+00\n# end\n", "# x,y\n1.0,2.5\n-3.0,4.0\n"]
    {
        let folder = Folder::new().with("in.txt", text);
        assert_eq!(folder.numbers("upsweep reduce in.txt"), "3.5 1.0");
        assert_eq!(folder.numbers("upsweep reduce in.txt --axis 0"), "-2.0 6.5");
        assert_eq!(folder.numbers("upsweep reduce in.txt --column y"), "6.5");
    }
}

/// `block-fortran.npy` holds `(arange(24) * 7 % 24).reshape(2, 3, 4)`. The answers are NumPy's.
#[test]
fn any_axis_of_any_shape() {
    let folder = Folder::new().with_numpy("block-fortran.npy");
    let result = |arguments: &str| {
        folder.output(&format!("upsweep {arguments} block-fortran.npy -o out.npy"));
        let bytes = folder.read("out.npy");
        let file = npyz::NpyFile::new(&bytes[..]).unwrap();
        (file.shape().to_vec(), file.into_vec::<i16>().unwrap())
    };
    assert_eq!(
        result("sort --axis 1"),
        (
            vec![2, 3, 4],
            vec![
                0, 7, 14, 1, 4, 11, 18, 5, 8, 15, 22, 21, 12, 3, 2, 9, 16, 19, 6, 13, 20, 23, 10,
                17
            ]
        )
    );
    assert_eq!(
        result("scan --op max --axis -3"),
        (
            vec![2, 3, 4],
            vec![
                0, 7, 14, 21, 4, 11, 18, 1, 8, 15, 22, 5, 12, 19, 14, 21, 16, 23, 18, 13, 20, 15,
                22, 17
            ]
        )
    );
    assert_eq!(
        result("reduce --op max --axis 1"),
        (vec![2, 4], vec![8, 15, 22, 21, 20, 23, 10, 17])
    );
    assert_eq!(result("top -k 1 --axis 1"), (vec![2, 1, 4], vec![8, 15, 22, 21, 20, 23, 10, 17]));
}
