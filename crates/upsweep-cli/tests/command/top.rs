//! `top` and `quantile`.

use super::*;

#[test]
fn top_is_the_start_of_the_stable_order() {
    let folder = folder_with("2 nan 5 1 5");
    assert_eq!(folder.numbers("upsweep top -k 2 in.txt --indices"), "2 4");
    assert_eq!(folder.numbers("upsweep top -k 2 in.txt --smallest"), "1.0 2.0");
    assert_eq!(folder.numbers("upsweep top in.txt"), "5.0 5.0 2.0 1.0 nan");
    assert_eq!(folder.numbers("upsweep top -k 0 in.txt; upsweep top < /dev/null"), "");
    assert_eq!(
        Folder::new().with_numpy("rows.npy").output("upsweep top -k 2 rows.npy"),
        "3 2\n9 9\n"
    );
    let gaps = Folder::new().with("t.csv", "n\nNA\n-4\nNA\n-2\n-3\n");
    assert_eq!(gaps.numbers("upsweep top -k 2 t.csv"), "-2 -3");
    assert_eq!(gaps.numbers("upsweep top -k 4 t.csv --smallest --indices"), "1 4 3 0");
}

#[test]
fn top_gives_whole_rows() {
    let folder = Folder::new().with("t.csv", "name,price\nb,2\nc,\nd,10\na,2\n");
    assert_eq!(folder.numbers("upsweep top -k 2 t.csv --by price"), "name,price d,10 b,2");
    assert_eq!(
        folder.numbers("upsweep top -k 2 t.csv --by price --by name:asc"),
        "name,price d,10 a,2"
    );
    assert_eq!(folder.numbers("upsweep top -k 1 t.csv --by price --smallest --indices"), "0");
}

/// The answers are NumPy's.
#[test]
fn quantiles_interpolate() {
    let folder = folder_with("10 2 1 4").with_numpy("rows.npy");
    assert_eq!(folder.numbers("upsweep quantile in.txt"), "3.0");
    assert_eq!(
        folder.numbers("upsweep quantile in.txt -q 0,0.25,0.9,1"),
        "1.0 1.75 8.200000000000001 10.0"
    );
    assert_eq!(folder.output("upsweep quantile rows.npy -q 0,.5"), "1.0 -4.0\n2.0 9.0\n");
    assert_eq!(folder.numbers("echo nan | cat - in.txt | upsweep quantile -q 0"), "nan");
    folder.assert_fails("upsweep quantile < /dev/null", "has no quantiles");
    assert_eq!(folder.run("upsweep quantile in.txt -q 95").status.code(), Some(2));
}

#[test]
fn quantiles_of_dates_are_dates() {
    let folder = Folder::new().with_numpy("dates.npy");
    let result = folder.run("upsweep quantile dates.npy -q 0,.5,1");
    let dates = String::from_utf8(result.stdout).unwrap();
    assert_eq!(dates, "1969-12-31\n1997-01-30\n2024-03-01\n");
}
