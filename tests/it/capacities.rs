//! Collections as large as specs state them, with no scope chosen by the user.

use serde_json::Value;

use crate::common::Scratch;

/// Generates a suite for an operation that needs `c` to be full, and has `check` accept it.
#[track_caller]
fn fills(declared: &str, capacity: usize) {
    let scratch = Scratch::new();
    let spec = format!(
        r"\begin{{zed}} [KEY, DATA] \end{{zed}}
          \begin{{schema}}{{Store}} c : {declared} \where \# c \leq {capacity} \end{{schema}}
          \begin{{schema}}{{Full}} \Xi Store \where \# c = {capacity} \end{{schema}}"
    );
    scratch.write("s.tex", spec).run(&["generate", "s.tex", "-o", "out"]).exits(0);
    let mut reader = csv::Reader::from_path(scratch.path("out/Full.csv")).unwrap();
    let column = reader.headers().unwrap().iter().position(|header| header == "c").unwrap();
    let size =
        |row: csv::Result<csv::StringRecord>| match serde_json::from_str(&row.unwrap()[column]).unwrap() {
            Value::Array(members) => members.len(),
            Value::Object(pairs) => pairs.len(),
            other => panic!("{other} is no collection"),
        };
    let sizes: Vec<usize> = reader.records().map(size).collect();
    assert!(!sizes.is_empty() && sizes.iter().all(|&size| size == capacity), "{sizes:?}");
    scratch.run(&["check", "s.tex", "out/Full.csv"]).exits(0);
}

#[test]
fn sets_fill_up() {
    fills(r"\finset KEY", 1024);
    fills(r"\finset \nat", 50);
}

#[test]
fn functions_fill_up() {
    fills(r"KEY \pfun \nat", 1024);
    fills(r"\nat \pfun DATA", 100);
}

#[test]
fn injections_fill_up() {
    fills(r"KEY \pinj DATA", 1024);
}

#[test]
fn sequences_fill_up() {
    fills(r"\seq DATA", 1024);
    fills(r"\iseq KEY", 100);
}

#[test]
fn a_size_beyond_reach_is_unknown_and_not_infeasible() {
    let spec = r"\begin{zed} [KEY] \end{zed} \begin{schema}{Huge} s? : \finset KEY \where \# s? = 1000000 \end{schema}";
    Scratch::new()
        .write("s.tex", spec)
        .run(&["domains", "s.tex"])
        .exits(3)
        .says("0 feasible, 0 infeasible, 1 unknown");
}
