//! However little memory there is, the command succeeds, or fails with one line and leaves no file.

use std::fs;

use crate::Folder;

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces `ulimit -v`")]
fn every_subcommand_under_every_limit() {
    const STEP_KIB: usize = 1500;
    let folder = Folder::new();
    folder.output(
        "seq 400000 > in.txt; upsweep compress in.txt; \
         (echo %%MatrixMarket matrix coordinate real symmetric; echo 400000 400000 200000; \
          seq -f '%.0f 1 2' 200000) > a.mtx",
    );
    let names = folder.names();
    let limited = |kib: usize, arguments: &str| {
        folder.run(&format!("ulimit -v {kib}; exec upsweep --threads 2 {arguments}"))
    };
    // With less, the program or its threads cannot start.
    let least =
        (1..).map(|steps| steps * STEP_KIB).find(|&kib| limited(kib, "reduce -").status.success());
    for arguments in [
        "compress in.txt",
        "decompress in.txt.bz2",
        "spmv a.mtx in.txt",
        "sort in.txt --indices",
        "sort in.txt --lines",
        "scan in.txt --segments in.txt",
        "unique in.txt",
        "sort in.txt --by 1:text",
        "reduce in.txt --by 1 --column 1",
        "suffix-array a.mtx",
        "random -n 1000000",
    ] {
        let mut refusals = 0;
        for kib in (least.unwrap()..).step_by(STEP_KIB) {
            let output = limited(kib, &format!("{arguments} -o out"));
            if output.status.success() {
                fs::remove_file(folder.path("out")).unwrap();
                break;
            }
            let message = String::from_utf8_lossy(&output.stderr);
            let case = format!("`{arguments}` in {kib} KiB: {message}");
            assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{case}");
            assert!(message.starts_with("upsweep: ") && message.contains("memory"), "{case}");
            assert_eq!(folder.names(), names, "{case}");
            refusals += 1;
        }
        assert!(refusals > 0, "`{arguments}` was never refused");
    }
}
