//! What a released version wrote or read still opens. Each folder in `released` is as that version left it.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common::Scratch;

#[test]
fn stored_suites_and_configurations_open_whole() {
    let versions = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/released")).unwrap();
    for version in versions.map(|entry| entry.unwrap().path()) {
        let scratch = Scratch::new();
        assert!(
            Command::new("cp")
                .arg("-R")
                .arg(version.join("."))
                .arg(scratch.path(""))
                .status()
                .unwrap()
                .success()
        );
        let rows = scratch.read("suite/Take.csv").lines().count() - 1;
        scratch.run(&["check", "locker.tex", "suite/Take.csv"]).exits(0).says(&format!("{rows} pass"));
        scratch.run(&["trace", "locker.tex", "log.jsonl"]).exits(0).says("3 pass");
        scratch.run(&["mutate", "locker.tex", "suite", "--min-score", "50"]).exits(0);
        scratch.run(&["generate", "locker.tex"]).exits(0);
        scratch.run(&["generate", "locker.tex", "--check"]).exits(0).says("up to date");
    }
}
