use super::*;

#[test]
fn lines_sort_as_in_the_c_locale() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = (0..2_000_000).map(|_| b"\0\r\t\n aZ\xc3\xff"[rng.usize(..9)]).collect();
    let texts: [Vec<u8>; 6] = [
        noise,
        vec![],
        b"\n".into(),
        b"\n\nb".into(),
        b"b\na\0\na".into(),
        b"\xef\xbb\xbfb\r\n# a\r\n".into(),
    ];
    for text in texts {
        let folder = Folder::new().with("in.txt", text);
        folder.output("upsweep sort --lines in.txt | cmp - <(LC_ALL=C sort in.txt)");
        folder.output(
            "upsweep sort --lines - --descending < in.txt | cmp - <(LC_ALL=C sort -r in.txt)",
        );
    }
}

#[test]
fn lines_give_indices_or_replace_their_file() {
    let folder = folder_with("pear fig pear 10 9");
    assert_eq!(folder.numbers("upsweep sort --lines in.txt --indices"), "3 4 1 0 2");
    assert_eq!(folder.numbers("upsweep sort --lines in.txt --indices --descending"), "0 2 1 4 3");
    folder.output("upsweep sort --lines in.txt -o in.txt");
    assert_eq!(folder.read("in.txt"), b"10\n9\nfig\npear\npear\n");
}

#[test]
fn lines_fail_cleanly() {
    let folder = folder_with("b a");
    folder.assert_fails("upsweep sort --lines missing.txt -o out.txt", "missing.txt");
    folder.assert_fails("upsweep sort --lines in.txt -o out.npy", "cannot hold lines");
    assert_eq!(folder.run("upsweep sort --lines in.txt --dtype u8").status.code(), Some(2));
}
