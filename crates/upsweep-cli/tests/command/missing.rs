//! Missing values keep their rows, sort last, and are left out of totals.

use super::*;

fn folder() -> Folder {
    Folder::new().with("t.csv", "id,n,keep\n1,3,1\n2,,1\n3,0,0\n4,NA,0\n5,-1,1\n6,\"\",0\n")
}

#[test]
fn they_sort_last_in_both_directions() {
    let numbers = |arguments: &str| folder().numbers(&format!("upsweep {arguments} -c n t.csv"));
    assert_eq!(numbers("sort"), "-1 0 3 NA NA NA");
    assert_eq!(numbers("sort --descending --indices"), "0 2 4 1 3 5");
    assert_eq!(
        numbers("sort -o /dev/null --values t.csv --values-column id --values-out -"),
        "5 3 1 2 4 6"
    );
    assert_eq!(numbers("top -k 4 --smallest"), "-1 0 3 NA");
    assert_eq!(numbers("unique --counts"), "n,count -1,1 0,1 3,1 NA,3");
    assert_eq!(numbers("compact --flags t.csv --flags-column keep"), "3 NA -1");
}

#[test]
fn totals_leave_them_out_and_say_so() {
    for (arguments, expected) in [
        ("reduce", "2"),
        ("reduce --op max", "3"),
        ("quantile", "0.0"),
        ("scan", "3 NA 3 NA 2 NA"),
        ("scan --op min --dtype f32 --backward", "-1.0 NA -1.0 NA -1.0 NA"),
        ("scan --segments t.csv --segments-column keep", "3 NA 0 NA -1 NA"),
    ] {
        let output = folder().numbers(&format!("upsweep {arguments} -c n t.csv 2>&1"));
        assert_eq!(output, format!("{expected} upsweep: warning: left out 3 missing values"));
    }
}

#[test]
fn rows_of_numbers_may_have_them() {
    let folder = Folder::new().with("in.txt", "NA 2 1\nNA NA NA\n5 NA 4\n");
    assert_eq!(folder.output("upsweep sort in.txt"), "1 2 NA\nNA NA NA\n4 5 NA\n");
    assert_eq!(folder.output("upsweep sort in.txt --axis 0"), "5 2 1\nNA NA 4\nNA NA NA\n");
    assert_eq!(folder.numbers("upsweep reduce in.txt --op min 2> /dev/null"), "1 NA 4");
}

#[test]
fn a_binary_file_holds_them_only_as_nans() {
    let folder = folder();
    folder.assert_fails("upsweep sort t.csv -c n -o out.npy", "i64 has no missing value");
    let script = "upsweep sort t.csv -c n --dtype f32 -o out.npy; upsweep sort out.npy";
    assert_eq!(folder.numbers(script), "-1.0 0.0 3.0 nan nan nan");
}
