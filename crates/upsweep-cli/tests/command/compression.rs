//! `compress`, `decompress` and `suffix-array`.

use super::*;

#[test]
fn a_file_comes_back_and_is_kept() {
    let text = "a line of text\n".repeat(20_000);
    let folder = Folder::new().with("a b.txt", &text);
    folder.output("chmod 600 'a b.txt'; upsweep compress 'a b.txt' --level 1");
    assert_eq!(folder.names(), ["a b.txt", "a b.txt.bz2"]);
    assert!(folder.read("a b.txt.bz2").starts_with(b"BZh1"));
    assert_eq!(folder.numbers("rm 'a b.txt'; upsweep decompress *.bz2; stat -c %a *"), "600 600");
    assert_eq!(folder.read("a b.txt"), text.as_bytes());
    folder.output("cp *.bz2 c.TBZ; upsweep decompress c.TBZ; cmp c.tar 'a b.txt'");
}

#[test]
fn pipes_and_joined_streams_work() {
    let folder = Folder::new().with("empty", "");
    let script = "(echo one | upsweep compress -; upsweep compress empty -o -; \
                  echo two | upsweep compress -) | upsweep decompress -";
    assert_eq!(folder.numbers(script), "one two");
    assert_eq!(
        folder.output("seq 99999 | upsweep compress - | upsweep decompress - | head -1"),
        "1\n"
    );
}

#[test]
fn tar_drives_both_directions() {
    let folder = Folder::new().with("a", "text");
    let script = "tar -I 'upsweep compress' -cf a.tbz a; rm a; tar -I 'upsweep compress' -xf a.tbz";
    assert_eq!(folder.output(&format!("{script}; head -c 3 a.tbz; cat a")), "BZhtext");
}

#[test]
fn nothing_is_replaced_unasked() {
    let folder = Folder::new().with("in", "new").with("in.bz2", "old");
    folder.assert_fails("upsweep compress in", "in.bz2 exists; --force replaces it");
    folder.assert_fails("upsweep compress in -o ./in --force", "is the input");
    folder.assert_fails("upsweep compress - -o in --force < in", "is the input");
    folder.assert_fails("upsweep suffix-array in -o in", "is the input");
    assert_eq!(folder.read("in.bz2"), b"old");
    folder.output("upsweep compress in --force");
    folder.assert_fails("upsweep decompress in.bz2", "in exists");
    assert_eq!(folder.output("upsweep decompress in.bz2 -o -"), "new");
}

#[test]
fn a_failure_leaves_no_file() {
    let folder = Folder::new().with("plain.bz2", "text").with("empty.bz2", "");
    folder.output("seq 50000 > in; upsweep compress in -o whole; head -c 9000 whole > cut.bz2");
    let mut damaged = folder.read("whole");
    damaged[5000] ^= 1;
    let folder = folder.with("damaged.bz2", damaged);
    folder.assert_fails("upsweep decompress plain.bz2", "plain.bz2 is not a .bz2 file");
    folder.assert_fails("upsweep decompress empty.bz2", "empty.bz2 is not a .bz2 file");
    folder.assert_fails("upsweep decompress whole", "does not end in .bz2; give -o");
    folder.assert_fails("upsweep decompress cut.bz2", "upsweep: cannot read cut.bz2");
    folder.assert_fails("upsweep decompress damaged.bz2", "upsweep: cannot read damaged.bz2");
    folder.assert_fails("upsweep compress .", ". is a folder");
    folder.assert_fails("upsweep compress in -o /dev/full", "No space left");
    folder.assert_fails("ulimit -f 1; upsweep compress in", "File too large");
}

#[test]
fn padding_after_a_stream_is_ignored() {
    let folder = Folder::new();
    folder.output("echo hi | upsweep compress - > hi.bz2");
    let zeros = "(cat hi.bz2 hi.bz2; head -c 3000000 /dev/zero) | upsweep decompress -";
    assert_eq!(folder.numbers(zeros), "hi hi");
    for (padding, count) in
        [("\\n", "1 byte"), ("BZh0", "4 bytes"), ("\\0\\0\\0\\0\\0x", "6 bytes")]
    {
        let script = format!(
            "(cat hi.bz2; printf '{padding}') > t.bz2; upsweep decompress -f t.bz2 2>&1; cat t"
        );
        let warning = format!("upsweep: warning: t.bz2: ignored {count} after the last stream");
        assert_eq!(folder.numbers(&script), format!("{warning} hi"));
    }
}

#[test]
fn a_later_stream_must_be_sound() {
    let folder = Folder::new();
    folder.output("echo hi | upsweep compress - > hi.bz2");
    let whole = folder.read("hi.bz2");
    let flipped = |index: usize| {
        let mut bytes = whole.clone();
        bytes[index] ^= 0x40;
        bytes
    };
    let cut = [1, 3, 4, 20, whole.len() - 1].map(|len| whole[..len].to_vec());
    let displaced = [&[0; 65_530], &whole[..]].concat();
    for later in cut.into_iter().chain([0, 3, 5, 12].map(flipped)).chain([displaced]) {
        fs::write(folder.path("t.bz2"), [&whole[..], &later].concat()).unwrap();
        folder.assert_fails("upsweep decompress t.bz2", "cannot read t.bz2");
    }
}

#[test]
fn a_suffix_array_takes_any_bytes() {
    let folder = Folder::new().with("in.npy", b"b\0\xffb\0");
    assert_eq!(folder.numbers("printf banana | upsweep suffix-array -"), "5 3 1 0 4 2");
    assert_eq!(folder.numbers("upsweep suffix-array in.npy"), "4 1 3 0 2");
    assert_eq!(folder.numbers("upsweep suffix-array /dev/null"), "");
    folder.output("truncate -s 2G long");
    folder.assert_fails("upsweep suffix-array long -o out.npy", "more than 2147483647 bytes");
}
