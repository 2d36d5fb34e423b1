//! A generated suite passes `check`, and fails it once any determined result is changed.

use crate::common::{Scratch, corpus};

/// Gives each determined result of each row, in turn, every other value in its column.
fn every_change_is_caught(name: &str) {
    let (scratch, spec) = (Scratch::new(), corpus(name));
    scratch.run(&["generate", &spec, "-o", "suite"]).exits(0);
    let files = scratch.path("suite").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|path| path.extension().is_some_and(|ending| ending == "csv")) {
        let mut reader = csv::Reader::from_path(&file).unwrap();
        let headers = reader.headers().unwrap().clone();
        let rows: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
        let free = headers.iter().position(|header| header == "_free").unwrap();
        let mut changed = csv::Writer::from_path(scratch.path("changed.csv")).unwrap();
        changed.write_record(&headers).unwrap();
        for (column, _) in headers.iter().enumerate().filter(|(_, header)| header.ends_with(['\'', '!'])) {
            for row in rows.iter().filter(|row| !row[free].contains(&headers[column])) {
                for other in rows.iter().filter(|other| other[column] != row[column]) {
                    changed
                        .write_record([&row[..column], &other[column..=column], &row[column + 1..]].concat())
                        .unwrap();
                }
            }
        }
        changed.flush().unwrap();
        if scratch.read("changed.csv").lines().count() == 1 {
            continue;
        }
        for engine in ["auto", "smt"] {
            scratch.run(&["check", &spec, file.to_str().unwrap(), "--engine", engine]).exits(0);
        }
        scratch.run(&["check", &spec, "changed.csv", "--verdicts", "verdicts.csv"]).exits(1);
        for verdict in scratch.read("verdicts.csv").lines().skip(1) {
            assert!(verdict.contains(",fail,") && verdict.contains("(line "), "{name}: {verdict}");
        }
    }
}

#[test]
fn a_changed_result_fails_and_its_conjunct_is_named() {
    for name in ["bank", "max", "triangle", "grocer", "comments", "vending", "chrono"] {
        every_change_is_caught(&format!("examples/{name}.tex"));
    }
    every_change_is_caught("logged/cards.tex");
}
