//! `zoracle generate`: what the rows hold, and how a suite is kept up to date.

use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::common::{Scratch, corpus};

/// A row's cells by header, read as JSON where they are JSON.
type Row = BTreeMap<String, Value>;

fn rows(scratch: &Scratch, file: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_path(scratch.path(file)).unwrap();
    let cell =
        |(header, text): (String, String)| (header, serde_json::from_str(&text).unwrap_or(text.into()));
    reader
        .deserialize()
        .map(|row: csv::Result<BTreeMap<_, _>>| row.unwrap().into_iter().map(cell).collect())
        .collect()
}

fn suite_of(spec: &str, operation: &str, options: &[&str]) -> Vec<Row> {
    let scratch = Scratch::new();
    let spec =
        if spec.ends_with(".tex") { fs::read_to_string(corpus(spec)).unwrap() } else { spec.to_owned() };
    scratch
        .write("s.tex", spec)
        .run(&[&["generate", "s.tex", "-o", "out", "--op", operation], options].concat())
        .exits(0);
    rows(&scratch, &format!("out/{operation}.csv"))
}

fn int(row: &Row, header: &str) -> i64 {
    row[header].as_i64().unwrap()
}

fn column(rows: &[Row], header: &str) -> Vec<i64> {
    rows.iter().map(|row| int(row, header)).sorted().collect()
}

fn contents(scratch: &Scratch, folder: &str) -> BTreeMap<String, String> {
    let names = fs::read_dir(scratch.path(folder))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.map(|name| (name.clone(), scratch.read(&format!("{folder}/{name}")))).collect()
}

#[track_caller]
fn has(rows: &[Row], wanted: impl Fn(&Row) -> bool) {
    assert!(rows.iter().any(wanted), "no such row in {rows:#?}");
}

fn price(row: &Row) -> i64 {
    let pairs = row["prices"].as_array().unwrap();
    pairs.iter().find(|pair| pair[0] == row["choice?"]).unwrap()[1].as_i64().unwrap()
}

#[test]
fn the_examples_have_their_boundary_rows() {
    let bank = suite_of("examples/bank.tex", "Transfer", &[]);
    has(&bank, |row| row["report!"] == "ok" && row["bal"][row["src?"].as_str().unwrap()] == row["amount?"]);
    has(&suite_of("examples/grocer.tex", "Price", &[]), |row| 2 * int(row, "x?") + int(row, "y?") == 1000);
    has(&suite_of("traps/dead-op.tex", "Fill", &[]), |row| row["level"] == 4);
    let vending = suite_of("examples/vending.tex", "GetDrink", &[]);
    has(&vending, |row| row["cups"] == 1);
    has(&vending, |row| int(row, "balance") == price(row));
    has(&vending, |row| {
        row["stocks'"].as_object().unwrap().iter().any(|(name, left)| left == 0 && row["stocks"][name] == 1)
    });
}

#[test]
fn a_typical_row_is_telling() {
    let typical = &suite_of("examples/bank.tex", "Transfer", &["--tactics", "none"])[0];
    let balances = typical["bal"].as_object().unwrap().values().map(|balance| balance.as_i64().unwrap());
    let numbers = balances.chain([int(typical, "amount?")]).collect_vec();
    assert!(numbers.len() >= 4 && numbers[..3].iter().all_unique(), "{typical:?}");
    assert!(numbers.iter().all(|number| (2..100).contains(number)), "{typical:?}");
}

#[test]
fn a_row_that_serves_several_goals_is_written_once() {
    assert_eq!(column(&suite_of("traps/duplicates.tex", "Band", &[]), "n?"), (0..=8).collect_vec());
}

#[test]
fn results_that_could_differ_are_marked_free() {
    let grab = suite_of("traps/nondeterministic.tex", "Grab", &[]);
    for row in &grab {
        assert_eq!(
            row["_free"].as_str().unwrap().contains("t!"),
            row["free"].as_array().unwrap().len() > 1,
            "{row:?}"
        );
    }
    has(&suite_of("examples/blanks.tex", "Squeeze", &[]), |row| row["_free"] == "out!");
}

#[test]
fn many_small_cases_and_long_tables_keep_their_tactics() {
    let bands = (0..120).map(|n| format!(r"({} \leq x? < {} \land y! = {n} * x?)", 10 * n, 10 * n + 10));
    let spec = format!(r"\begin{{zed}} Op \defs [x?, y! : \nat | {}] \end{{zed}}", bands.format(r" \lor "));
    let inputs = column(&suite_of(&spec, "Op", &[]), "x?");
    assert!((0..120).all(|n| inputs.contains(&(10 * n)) && inputs.contains(&(10 * n + 9))), "{inputs:?}");

    let table = (0..400).map(|n| format!(r"{} \mapsto {}", 3 * n, n * n % 97)).join(", ");
    let spec =
        format!(r"\begin{{zed}} t == \{{{table}\}} \also Op \defs [x?, y! : \nat | y! = t~x?] \end{{zed}}");
    has(&suite_of(&spec, "Op", &[]), |row| int(row, "y!") == 1 && row["_free"] == "");
}

#[test]
fn a_heavy_operation_meets_its_other_goals_near_the_typical_row() {
    let state = format!(r"S \defs [{} : 0 \upto 100]", (0..130).map(|n| format!("v{n}")).join(", "));
    let updates = (0..130).map(|n| format!("v{n}' = v{n} + {}", u8::from(n < 20))).join(r" \land ");
    let spec = format!(r"\begin{{zed}} {state} \also Op \defs [\Delta S | {updates}] \end{{zed}}");
    let scratch = Scratch::new();
    scratch.write("s.tex", spec).run(&GENERATE).exits(0);
    assert!(!scratch.read("out/suite.json").contains("unknown"));
}

#[test]
fn invalid_calls_break_one_condition_each() {
    let mut refused = suite_of("examples/vending.tex", "GetDrink", &["--invalid", "--tactics", "none"]);
    refused.retain(|row| row["_refused"] == true);
    let out_of = |row: &Row| row["stocks"].as_object().unwrap().values().filter(|stock| *stock == 0).count();
    let faults = |row: &Row| [out_of(row) > 0, row["cups"] == 0, int(row, "balance") < price(row)];
    assert!(
        refused
            .iter()
            .all(|row| row["cups'"] == "" && faults(row).iter().filter(|&&fault| fault).count() == 1)
    );
    has(&refused, |row| row["stocks"]["sugar"] == 0 && row["choice?"]["brew"]["sweet"] == "yes");
    has(&refused, |row| row["cups"] == 0);
    has(&refused, |row| int(row, "balance") == price(row) - 1);
    has(&suite_of("traps/dead-op.tex", "Fill", &["--invalid"]), |row| {
        row["_refused"] == true && row["level"] == 5
    });
}

#[test]
fn each_option_adds_its_rows() {
    let spec = r"\begin{zed} C ::= r | g | b \also
        Op \defs [x?, y? : C; n?, m! : \nat; s? : \finset \nat | m! = n? + 1 \land 3 \in s?] \end{zed}";
    let pairs = |rows: &[Row]| rows.iter().map(|row| format!("{}{}", row["x?"], row["y?"])).unique().count();
    assert_eq!(pairs(&suite_of(spec, "Op", &["--tactics", "pairwise"])), 9);
    assert_eq!(suite_of(spec, "Op", &["--tactics", "enums"]).len(), 3);
    let crossed = suite_of(spec, "Op", &["--tactics", "enums", "--cross", "--split", "n? > 500"]);
    assert_eq!((crossed.len(), pairs(&crossed)), (18, 9));
    has(&suite_of(spec, "Op", &["--split", "n? = 77"]), |row| row["m!"] == 78);
    has(&suite_of(spec, "Op", &["--int-range", "u8"]), |row| row["n?"] == 255);
    assert!(suite_of(spec, "Op", &["--minimise"]).len() < suite_of(spec, "Op", &[]).len());
}

#[test]
fn another_schema_refines_the_domains() {
    let rows = suite_of("examples/grocer.tex", "Price", &["--tactics", "none", "--refine-by", "Program"]);
    has(&rows, |row| 2 * int(row, "x?") + int(row, "y?") == 1000);
}

#[test]
fn goals_that_a_log_meets_are_left_out() {
    let scratch = Scratch::new();
    scratch.write("log.csv", "_op,level,level'\nFill,4,5\nFill,0,1\nFill,3,3\n");
    let spec = corpus("traps/dead-op.tex");
    scratch.run(&["generate", &spec, "--op", "Fill", "--missing-from", "log.csv", "-o", "out"]).exits(0);
    assert_eq!(column(&rows(&scratch, "out/Fill.csv"), "level"), [1, 3]);
}

#[test]
fn users_add_partitions_in_z() {
    let scratch = Scratch::new();
    scratch.write(
        "mine.tex",
        r"\begin{schema}{Sum} a, b, it : \num \where it = a + b \\ a = 40 \lor a = 41 * b \end{schema}",
    );
    let (spec, mine) = (corpus("traps/bigint.tex"), ["--partitions", "mine.tex", "-o", "out"]);
    scratch.run(&[&["generate", &spec], &mine[..]].concat()).exits(0);
    let inputs = column(&rows(&scratch, "out/Next.csv"), "n?");
    assert!(inputs.contains(&40) && inputs.contains(&41), "{inputs:?}");
    scratch.write("mine.tex", r"\begin{schema}{Sum} a : \num \end{schema}");
    scratch.run(&[&["generate", &spec], &mine[..]].concat()).exits(2).says("a partition has two lines");
}

#[test]
fn a_loose_constant_has_one_value_where_one_serves() {
    let scratch = Scratch::new();
    scratch.write(
        "s.tex",
        r"\begin{axdef} cap : \nat \end{axdef}
        \begin{zed} Put \defs [n? : \nat | n? \leq cap] \also Big \defs [n? : \nat | 40 < n? < cap] \end{zed}",
    );
    scratch.run(&["generate", "s.tex", "-o", "out"]).exits(0);
    let all = [rows(&scratch, "out/Put.csv"), rows(&scratch, "out/Big.csv")].concat();
    let cap = column(&all, "cap").into_iter().all_equal_value().unwrap();
    assert!(scratch.read("out/suite.json").contains(&format!(r#""cap": "{cap}""#)));
}

const TWO: &str = r"\begin{zed} Inc \defs [n?, m! : \nat | m! = n? + 1] \also Dec \defs [n?, m! : \nat | m! = n? - 1] \end{zed}";
const GENERATE: [&str; 4] = ["generate", "s.tex", "-o", "out"];
const CHECK: [&str; 5] = ["generate", "s.tex", "-o", "out", "--check"];

#[test]
fn an_edit_touches_only_its_own_operation() {
    let scratch = Scratch::new();
    scratch.write("s.tex", TWO).run(&CHECK).exits(1);
    assert!(!scratch.path("out").exists());
    scratch.run(&GENERATE).exits(0);
    let inc = scratch.read("out/Inc.csv");
    scratch.write("s.tex", format!("% A remark.\n{TWO}")).run(&CHECK).exits(0).says("up to date");
    scratch.run(&[&GENERATE[..], &["--dump-smt", "smt"]].concat()).exits(0);
    assert_eq!(fs::read_dir(scratch.path("smt")).into_iter().flatten().count(), 0);

    scratch.write("s.tex", TWO.replace("n? - 1", "n? - 2")).run(&CHECK).exits(1).says("Dec.csv changed");
    scratch.run(&GENERATE).exits(0).says("Dec.csv changed");
    scratch.write("out/notes.csv", "mine").write("s.tex", TWO.replace("Dec", "Less"));
    scratch.run(&GENERATE).exits(0).says("Dec.csv removed").says("Less.csv new");
    assert_eq!(contents(&scratch, "out").keys().join(" "), "Inc.csv Less.csv notes.csv suite.json");
    scratch.write("out/Inc.csv", "spoilt").run(&CHECK).exits(1);
    scratch.run(&GENERATE).exits(0);
    assert_eq!(scratch.read("out/Inc.csv"), inc);
}

#[test]
fn files_that_the_manifest_does_not_list_are_never_touched() {
    for (file, content, message) in [
        ("Inc.csv", "mine", "is in the way"),
        ("suite.json", r#"{"tests": []}"#, "not a suite's manifest"),
        ("suite.json", r#"{"format": 1, "files": ["../kept.csv"]}"#, "not a CSV file in its folder"),
        ("suite.json", r#"{"format": 2}"#, "its format is 2"),
    ] {
        let scratch = Scratch::new();
        fs::create_dir(scratch.path("out")).unwrap();
        scratch
            .write("s.tex", TWO)
            .write(&format!("out/{file}"), content)
            .run(&GENERATE)
            .exits(2)
            .says(message);
        assert_eq!(contents(&scratch, "out"), BTreeMap::from([(file.to_owned(), content.to_owned())]));
    }
}

#[test]
fn bad_options_write_nothing() {
    for (option, value, message) in [
        ("--tactics", "boundry", "no tactic `boundry`"),
        ("--split", "k? > 1", "fits no operation"),
        ("--split", "n? + 1", "not a predicate"),
        ("--int-range", "long", "such as i32"),
    ] {
        let scratch = Scratch::new();
        scratch.write("s.tex", TWO).run(&[&GENERATE[..], &[option, value]].concat()).exits(2).says(message);
        assert!(!scratch.path("out").exists());
    }
}

#[test]
fn threads_and_shards_give_the_same_bytes() {
    let (scratch, spec) = (Scratch::new(), corpus("examples/grocer.tex"));
    for (folder, option, value) in [
        ("one", "--jobs", "1"),
        ("many", "--jobs", "4"),
        ("parts", "--shard", "2/2"),
        ("parts", "--shard", "1/2"),
    ] {
        scratch.run(&["generate", &spec, "-o", folder, option, value]).exits(0);
    }
    assert_eq!(contents(&scratch, "one"), contents(&scratch, "many"));
    assert_eq!(contents(&scratch, "one"), contents(&scratch, "parts"));
}

#[test]
fn several_specs_get_a_folder_each_and_the_worst_status() {
    let scratch = Scratch::new();
    let ran =
        scratch.run(&["generate", &corpus("examples/max.tex"), &corpus("traps/dead-op.tex"), "-o", "out"]);
    ran.exits(1).says("Spill can never run");
    assert_eq!(contents(&scratch, "out/max").keys().join(" "), "Larger.csv suite.json");
    assert_eq!(contents(&scratch, "out/dead-op").keys().join(" "), "Fill.csv suite.json");
}
