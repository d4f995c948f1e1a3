//! `--by` for totals, and `unique` of text.

use std::collections::BTreeMap;

use super::*;

fn folder() -> Folder {
    Folder::new().with("t.csv", "city,year,n\n\"b, c\",10,1\na,9,2\n,9,4\n\"b, c\",10,8\na,10,16\n")
}

#[test]
fn each_group_gets_a_row() {
    let rows = |arguments: &str| folder().numbers(&format!("upsweep {arguments} t.csv"));
    assert_eq!(rows("reduce --by city -c n"), "city,n a,18 \"b, c\",9 ,4");
    assert_eq!(
        rows("reduce --by year --by city --op max"),
        "year,city,n 9,a,2 9,,4 10,a,16 10,\"b, c\",8"
    );
    assert_eq!(rows("quantile --by year -c n -q .5,1"), "year,n_q0.5,n_q1 9,3.0,4.0 10,8.0,16.0");
    assert_eq!(rows("unique -c city --counts"), "city,count a,2 \"b, c\",2 ,1");
    assert_eq!(rows("unique -c city -o /dev/null --ids -"), "1 0 2 1 0");
    folder().assert_fails("upsweep reduce t.csv --by city", "choose a column with --column");
    assert_eq!(folder().numbers("head -1 t.csv | upsweep reduce --by city -c n"), "city,n");
}

#[test]
fn many_groups_agree_with_a_map() {
    let mut rng = fastrand::Rng::with_seed(3);
    let (mut table, mut sums) = (String::new(), BTreeMap::new());
    for _ in 0..40_000 {
        let (key, value) = ((rng.i32(-9..9), format!("k{}", rng.u32(..300))), rng.i64(-99..99));
        table += &format!("{}\t{}\t{value}\n", key.0, key.1);
        *sums.entry(key).or_insert(0) += value;
    }
    let expected: String = sums.iter().map(|((a, b), sum)| format!("{a}\t{b}\t{sum}\n")).collect();
    assert!(
        Folder::new().with("t.tsv", table).output("upsweep reduce t.tsv --by 1 --by 2") == expected
    );
}

#[test]
fn keys_keep_their_text_and_run_no_formula() {
    let folder = Folder::new().with("t.csv", "zip,@note,n\n007,=1+1,1\n7,NA,2\n007,-5,4\n");
    assert_eq!(folder.numbers("upsweep reduce t.csv --by zip -c n"), "zip,n 007,5 7,2");
    assert_eq!(folder.numbers("upsweep reduce t.csv --by 2 -c n"), "'@note,n -5,4 '=1+1,1 NA,2");
}

#[test]
fn versions_stay_apart_and_other_spellings_of_a_number_do_not() {
    let sums =
        |table: &str| Folder::new().with("t.csv", table).numbers("upsweep reduce t.csv --by k");
    assert_eq!(sums("k,n\n1.10,1\n1.1,2\n1.10,4\n"), "k,n 1.1,2 1.10,5");
    assert_eq!(sums("k,n\n10.50,1\n2,2\n2.0,4\n"), "k,n 2.0,6 10.5,1");
}

#[test]
fn any_number_of_keys_makes_a_group() {
    let row = |last: u32, value: u32| format!("{}{last}\t{value}\n", "7\t".repeat(19));
    let by: String = (1..=20).map(|column| format!(" --by {column}")).collect();
    let folder = Folder::new().with("t.tsv", row(2, 1) + &row(1, 2) + &row(2, 4));
    assert_eq!(folder.output(&format!("upsweep reduce t.tsv{by}")), row(1, 2) + &row(2, 5));
}

#[test]
fn totals_follow_the_input_unless_the_output_is_named() {
    let folder = Folder::new().with("t.csv", "k;x\na;1,5\na;1\n");
    let script = "upsweep reduce t.csv --by k --decimal-comma";
    assert_eq!(folder.output(script), "k;x\na;2,5\n");
    assert_eq!(folder.output(&format!("{script} -o o.tsv; cat o.tsv")), "k\tx\na\t2,5\n");
    let huge = "printf 'a,1\\nb,9223372036854775807\\nb,1' | upsweep reduce --by 1";
    folder.assert_fails(huge, "the sum of row 1 overflows i64");
}

#[test]
fn distinct_lines_are_those_of_sort() {
    let folder = Folder::new().with("in", b"b\n\n=\"a\"\nb\nb\tc\n\xff\n\nb");
    folder.output("upsweep unique --lines in -o out.csv; cmp out.csv <(LC_ALL=C sort -u in)");
    assert_eq!(
        folder.output("upsweep unique --lines --counts in | head -3"),
        "\t2\n=\"a\"\t1\nb\t3\n"
    );
    assert_eq!(folder.output("seq 2 | cat - <(seq 1) | upsweep unique --counts"), "1\t2\n2\t1\n");
}
