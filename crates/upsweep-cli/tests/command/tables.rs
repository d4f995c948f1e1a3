//! Tables as people save them give the clean result, or a message that names the cause.

use std::cmp::Reverse;

use super::*;

const TABLE: &str = "name,price\npear,10\n\"fig, dried\",2.5\napple,10\n";

fn table(text: impl AsRef<[u8]>) -> Folder {
    Folder::new().with("t.csv", text)
}

#[test]
fn the_way_of_saving_does_not_change_a_column() {
    for (text, options) in [
        (TABLE.into(), ""),
        (format!("\u{feff}{}", TABLE.replace('\n', "\r\n")), ""),
        (TABLE.replace('\n', "\r").trim().into(), ""),
        (TABLE.replace('\n', ",\n") + ",,\n\n", ""),
        (TABLE.replace("price\n", " Price \n\n").replace(",1", ", 1"), ""),
        (format!("# exported, today\n#by me\n{TABLE}"), ""),
        (format!("#{TABLE}"), ""),
        ("price, name\n10, \"a, b\"\n\"2.5\", 5\" disk\n10,\"c\nd\"".into(), ""),
        ("name\tprice\na,b\t10\nc\t2.5\nd\t10".into(), ""),
        ("name;price\na;10\nb;2,5\nc;10".into(), "--decimal-comma"),
        ("name,price\na,10\nb,\"2,5\"\nc,10".into(), "--decimal-comma"),
        ("sep=|\nname|price\na|10\nb|2.5\nc|10".into(), ""),
        ("name|price\na|10\nb|2.5\nc|10".into(), "--delimiter '|'"),
        (format!("Sales,\n,\n{TABLE}Total,22.5\n"), "--skip 2 --skip-footer 1"),
    ] {
        for input in ["t.csv", "< t.csv"] {
            let script = format!("upsweep scan --column price {options} {input}");
            assert_eq!(table(&text).numbers(&script), "10.0 12.5 22.5", "{text:?} {input}");
        }
    }
}

#[test]
fn what_is_unclear_or_wrong_is_named() {
    for (text, message) in [
        (
            "name,price\na,1\nb\n",
            "line 3, column 2 (\"price\"): the row has 1 cell, but the first has 2",
        ),
        ("name,price\n\"a\nb\",1\nc,1,5\n", "line 4, column 3: the row has 3 cells"),
        ("name,price\na,1\n#b,x\n", "line 3, column 2 (\"price\"): \"x\" is not a number"),
        ("name,price\n\"a,1\nb,2\n", "line 2, column 1 (\"name\"): a quote opens the cell"),
        ("name,price\n\"a,1\n\"b\",2\n", "line 2, column 1 (\"name\"): a quote opens the cell"),
        ("name;price\na;2,5\n", "--decimal-comma"),
        ("name;price\na;1.234\n", "may separate thousands"),
        ("name;price, net\na;1\n", "say with --delimiter"),
        ("Sales\n\nname,price\na,1\n", "line 3 looks like the heading; give --skip 2"),
        ("name,price\na,1\nTotal,1\n", "line 3 looks like a row of totals"),
        ("name,cost\na,1\n", "there is no column \"price\"; line 1 has \"name\", \"cost\""),
        ("price,price\n1,1\n", "columns 1 and 2 are both named"),
    ] {
        table(text).assert_fails("upsweep reduce t.csv --column price", message);
    }
    table(TABLE).assert_fails("upsweep sort t.csv", "choose a column with --column");
    table("1,5\n2,5\n").assert_fails("upsweep reduce t.csv", "may be one number or several");
    Folder::new()
        .with_numpy("rows.npy")
        .assert_fails("upsweep sort rows.npy --by a", "is no table");
}

#[test]
fn one_column_never_replaces_its_table() {
    let folder = table(TABLE).with("one.csv", "price\n2\n1\n");
    folder.assert_fails("upsweep sort t.csv --column price -o ./t.csv", "would replace the table");
    folder.assert_fails("upsweep scan one.csv -o one.csv", "would replace the table");
    assert_eq!(folder.read("t.csv"), TABLE.as_bytes());
}

#[test]
fn a_title_above_one_column_is_named() {
    let folder = table("Sales\n\nprice\n3\n1\n");
    folder.assert_fails("upsweep reduce t.csv", "give --skip 2 if it is the heading");
    assert_eq!(folder.numbers("upsweep reduce t.csv --skip 2"), "4");
}

#[test]
fn rows_may_start_as_comments_do() {
    assert_eq!(table("#f00,3\n#0f0,1\n").numbers("upsweep sort t.csv --by 2"), "#0f0,1 #f00,3");
    assert_eq!(table("tag\n#b\n#a\n").numbers("upsweep sort t.csv --by tag"), "tag #a #b");
    table("1,b\n# aside\n2,a\n").assert_fails("upsweep sort t.csv --by 2", "line 2: a comment");
}

#[test]
fn a_heading_of_numbers_needs_saying() {
    let folder = table(",0\n0,5\n1,7\n");
    folder.assert_fails("upsweep reduce t.csv --column 2", "--header");
    assert_eq!(folder.numbers("upsweep scan t.csv --column 0 --header"), "5 12");
    assert_eq!(table("pear,3\nfig,4\n").numbers("upsweep scan t.csv --column 2"), "3 7");
}

#[test]
fn rows_are_sorted_as_they_are_written() {
    let head = b"\xef\xbb\xbf# prices\nname,price\n";
    let rows: [&[u8]; 4] =
        [b"caf\xe9, 1e1\n", b"\"z\r\n\"\"y\"\"\",+10\n", b"=a,2.50\n", b"b,NA\n"];
    let folder = table([head, rows[3], rows[1], rows[2], rows[0]].concat());
    folder.output("upsweep sort t.csv --by price:desc --by name -o t.csv");
    assert_eq!(folder.read("t.csv"), [&head[..], &rows.concat()].concat());
    assert_eq!(folder.numbers("upsweep sort t.csv --by 1 --descending --indices"), "1 0 3 2");
    folder.assert_fails("upsweep sort t.csv --by name -o t.tsv", "the rows keep their separators");
    folder.assert_fails("upsweep sort t.csv --by name -o t.json", ".json files are not written");
    let totalled = table("k,n\nb,1\na,2\nTotal,3\n");
    assert_eq!(
        totalled.numbers("upsweep sort t.csv --by k --skip-footer 1"),
        "k,n a,2 b,1 Total,3"
    );
}

#[test]
fn numbers_are_never_sorted_as_text_unasked() {
    for cells in ["10\n9\nabout 8", "$10\n$9", "31/01/2024\n01/02/2024"] {
        table(format!("x\n{cells}")).assert_fails("upsweep sort t.csv --by x", "add :text");
    }
    assert_eq!(table("x\n9\n10\n").numbers("upsweep sort t.csv --by x:text"), "x 10 9");
    let ids = table("x\n18446744073709551615\n9\n");
    assert_eq!(ids.numbers("upsweep sort t.csv --by x"), "x 9 18446744073709551615");
    let dates = table("x\n2024-02-01\nNA\n2023-12-31\n");
    assert_eq!(dates.numbers("upsweep sort t.csv --by x"), "x 2023-12-31 2024-02-01 NA");
}

/// Most line ends are inside quotes, so threads start in the middle of cells.
#[test]
fn a_large_table_sorts_as_its_rows_do() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut rows = Vec::from_iter((0..25_000).map(|id| {
        let text = String::from_iter(
            (0..rng.usize(..30)).map(|_| ['\n', '\n', ',', '"', 'a'][rng.usize(..5)]),
        );
        (Reverse(rng.i32(-20..20)), format!("a{text}a"), id)
    }));
    let print = |rows: &[(Reverse<i32>, String, i32)]| {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["n", "text", "id"]).unwrap();
        for (Reverse(n), text, id) in rows {
            writer.write_record([&n.to_string(), text, &id.to_string()]).unwrap();
        }
        writer.into_inner().unwrap()
    };
    let folder = table(print(&rows));
    rows.sort();
    assert!(folder.output("upsweep sort t.csv --by n:desc --by text").as_bytes() == print(&rows));
}
