//! `sequences`: runs that reach goals, forbidden traces, complete suites, and the chooser.

use std::fs;
use std::time::Instant;

use itertools::Itertools;
use serde_json::Value as Json;
use zoracle::Model;
use zoracle::model::ModelOptions;
use zoracle::oracle::{Options, Tracker, Verdict};
use zoracle::rows::Row;
use zoracle::sequences::{self, Chooser, SequenceOptions, System};

use crate::common::{Ran, Scratch, corpus};

const BUFFER: &str = r"\begin{zed}
  [ITEM] \also
  Buffer \defs [items : \seq ITEM | \# items \leq 1024] \also
  Init \defs [Buffer' | items' = \langle \rangle] \also
  Put \defs [\Delta Buffer; x? : ITEM | items' = items \cat \langle x? \rangle] \also
  Get \defs [\Delta Buffer; x! : ITEM | items = \langle x! \rangle \cat items'] \also
  Full \defs [\Xi Buffer | \# items = 1024]
\end{zed}";

const TICKETS: &str = r"\begin{zed}
  Pool \defs [free : \finset \nat; issued : \nat] \also
  Init \defs [Pool' | free' = \{ 2, 5, 7 \} \land issued' = 0] \also
  Grab \defs [\Delta Pool; t! : \nat | t! \in free \land free' = free \setminus \{ t! \} \land issued' = issued + 1] \also
  Least \defs [\Xi Pool; t! : \nat | t! = min~free] \also
  Count \defs [\Xi Pool; n! : \nat | n! = issued]
\end{zed}";

const SAFE: &str = r"\begin{axdef} limit : \nat \end{axdef}
\begin{zed}
  Safe \defs [sum, tries : \nat | tries \leq limit] \also
  Init \defs [Safe' | sum' = tries' = 0] \also
  Turn \defs [\Delta Safe; n? : \nat | sum' = 3 * sum + 7 * n? \land tries' = tries + 1] \also
  Open \defs [\Xi Safe | sum = 70007 \land tries = 2]
\end{zed}";

const SHELF: &str = r"\begin{zed}
  [ID, TITLE] \also
  Shelf \defs [titles : \finset TITLE; copies : ID \pfun TITLE] \also
  Init \defs [Shelf' | copies' = \emptyset] \also
  Print \defs [\Delta Shelf; t? : TITLE; id! : ID | t? \in titles \land
    id! \notin \dom copies \land copies' = copies \cup \{ id! \mapsto t? \} \land titles' = titles] \also
  Crate \defs [\Xi Shelf | \# copies = 300]
\end{zed}";

/// What the command said, and the runs that it wrote, without their `_init` rows.
struct Written {
    ran: Ran,
    runs: Vec<Vec<Json>>,
}

/// Writes sequences for a spec's text, and checks that `trace` accepts them.
#[track_caller]
fn written(spec: &str, args: &[&str]) -> Written {
    let scratch = Scratch::new();
    scratch.write("spec.tex", spec);
    let ran = scratch.run(&[&["sequences", "spec.tex", "-o", "runs.jsonl"], args].concat()).exits(0);
    scratch.run(&["trace", "spec.tex", "runs.jsonl"]).exits(0);
    let rows: Vec<Json> = scratch.read("runs.jsonl").lines().map(|line| line.parse().unwrap()).collect();
    let runs = rows.chunk_by(|a, b| a["_trace"] == b["_trace"]).map(|run| {
        assert_eq!(run[0]["_op"], "_init");
        run[1..].to_vec()
    });
    Written { ran, runs: runs.collect() }
}

fn text(name: &str) -> String {
    fs::read_to_string(corpus(name)).unwrap()
}

fn cell<'a>(row: &'a Json, column: &str) -> &'a str {
    row[column].as_str().unwrap_or_default()
}

impl Written {
    /// The fewest calls of an operation in any run, up to and including a row that is wanted.
    fn calls_until(&self, op: &str, is_wanted: impl Fn(&Json) -> bool) -> Option<usize> {
        let count = |run: &Vec<Json>| {
            let end = run.iter().position(&is_wanted)?;
            Some(run[..=end].iter().filter(|row| row["_op"] == op).count())
        };
        self.runs.iter().filter_map(count).min()
    }
}

#[test]
fn the_counter_has_three_short_forbidden_traces() {
    let Written { runs, .. } = written(&text("examples/counter.tex"), &["--invalid"]);
    let forbidden = runs.iter().filter(|run| run.iter().any(|row| row["_refused"] == true));
    let traces = forbidden.map(|run| run.iter().map(|row| cell(row, "_op")).join(" "));
    assert_eq!(traces.sorted().collect_vec(), ["Add Add Add", "Add Sub Sub", "Sub"]);
}

#[test]
fn the_stopwatch_carries_and_wraps() {
    let written = written(&text("examples/chrono.tex"), &[]);
    assert_eq!(written.calls_until("Tick", |row| row["mins'"] == 1), Some(60));
    assert_eq!(written.calls_until("Tick", |row| row["mins"] == 59 && row["mins'"] == 0), Some(3600));
    for run in &written.runs {
        let is_goal =
            |row: &Json| row["_op"] == "Tick" && !["", "reveals the state"].contains(&cell(row, "_goal"));
        assert!(run.iter().positions(is_goal).all(|at| run[at + 1]["_op"] == "Time"));
    }
}

#[test]
fn unreachable_is_proved_and_not_found_is_not() {
    let spec = text("traps/unreachable.tex");
    let deep = written(&spec, &[]);
    assert_eq!(deep.calls_until("Hop", |row| row["_op"] == "Deep"), Some(30));
    deep.ran.says("Odd is unreachable: every reachable state has n mod 2").says("Deep: domains: 1 reached");
    let shallow = written(&spec, &["--max-length", "10"]);
    assert!(shallow.runs.iter().all(|run| run.len() <= 10));
    shallow.ran.says("Odd is unreachable").says("Deep is not found within 10 calls");
}

#[test]
fn a_buffer_is_filled() {
    let written = written(BUFFER, &["--invalid", "--tactics", "none", "--hide-state"]);
    assert!(
        written.calls_until("Put", |row| row["_op"] == "Full" && row["_refused"].is_null()) >= Some(1024)
    );
    assert_eq!(written.calls_until("Put", |row| row["_op"] == "Put" && row["_refused"] == true), Some(1025));
}

#[test]
fn a_free_initial_set_has_members_and_new_names_do_not_run_out() {
    let written = written(SHELF, &["--tactics", "none", "--hide-state"]);
    assert_eq!(written.calls_until("Print", |row| row["_op"] == "Crate"), Some(300));
}

#[test]
fn past_its_deadline_a_system_is_unsplit_and_still_gives_calls() {
    let model = Model::from_text(&text("systems/spooler.tex"), &ModelOptions::default()).unwrap();
    let options = SequenceOptions { deadline: Some(Instant::now()), ..Default::default() };
    let system = System::new(&model, &options).unwrap();
    assert!(system.domains.iter().all(|domains| domains.feasible().next().is_none()));
    assert!(sequences::plan(&system).is_cut_short);
    let mut chooser = Chooser::new(&system, 0);
    let calls = (0..500).map(|_| chooser.enabled(&Default::default()).unwrap().op);
    assert_eq!(calls.unique().count(), model.operations.len());
}

#[test]
fn an_input_is_as_large_as_its_limit() {
    let spec = r"\begin{zed} [ROW] \also Load \defs [rows? : \seq ROW; n! : \nat | \# rows? \leq 50 \land n! = \# rows?] \end{zed}";
    assert!(written(spec, &[]).runs.iter().flatten().any(|row| row["n!"] == 50));
}

#[test]
fn exact_inputs_are_found_under_one_value_of_a_constant() {
    let Written { ran, runs } = written(SAFE, &["--tactics", "none"]);
    ran.says("all that follows is for limit = ").says("Open: domains: 1 reached");
    assert!(runs.iter().flatten().map(|row| row["limit"].as_u64().unwrap()).all_equal());
}

#[test]
fn what_follows_from_a_choice_is_free() {
    let Written { runs, .. } = written(TICKETS, &["--hide-state"]);
    let mut seen = Vec::new();
    for run in &runs {
        for (at, row) in run.iter().enumerate() {
            let grabs = run[..at].iter().filter(|row| row["_op"] == "Grab").count();
            let is_free = row["_op"] == "Grab" || row["_op"] == "Least" && grabs > 0;
            assert_eq!(cell(row, "_free"), if is_free { "t!" } else { "" }, "{row}");
            seen.push((cell(row, "_op"), grabs > 0));
        }
    }
    assert!(seen.contains(&("Least", true)) && seen.contains(&("Count", true)));
}

#[test]
fn the_seed_alone_decides_the_output() {
    let scratch = Scratch::new();
    scratch.write("spec.tex", SAFE);
    let run =
        |seed, jobs| scratch.run(&["sequences", "spec.tex", "--seed", seed, "--jobs", jobs]).exits(0).stdout;
    let first = run("1", "1");
    assert_eq!(first, run("1", "3"));
    assert_ne!(first, run("2", "1"));
}

#[test]
fn the_complete_suite_finds_each_wrong_output_and_next_state() {
    let Written { ran, runs } = written(&text("examples/comments.tex"), &["--conformance"]);
    ran.says("reachable states: 4; distinct: 4");
    let key = |row: &Json| (cell(row, "at").to_owned(), cell(row, "c?").to_owned());
    let table = runs.iter().flatten().into_group_map_by(|row| key(row));
    assert_eq!(table.len(), 12, "each transition is taken, so a wrong output shows");
    assert_eq!(runs.iter().flatten().map(|row| cell(row, "_domain")).unique().count(), 10);

    for (faulty, wrong) in table.keys().cartesian_product(["outside", "opening", "inside", "closing"]) {
        let passes = runs.iter().all(|run| {
            let mut at = "outside";
            run.iter().all(|row| {
                let key = (at.to_owned(), cell(row, "c?").to_owned());
                let taken = table[&key][0];
                at = if key == *faulty { wrong } else { cell(taken, "at'") };
                taken["out!"] == row["out!"]
            })
        });
        assert_eq!(passes, table[faulty][0]["at'"] == wrong, "{faulty:?} to {wrong}");
    }
}

#[test]
fn complete_suites_grow_with_extra_states_and_stay_short_for_a_large_machine() {
    let calls = |name: &str, extra| {
        written(&text(name), &["--conformance", "--extra-states", extra])
            .runs
            .iter()
            .map(Vec::len)
            .sum::<usize>()
    };
    assert!(calls("examples/counter.tex", "0") < calls("examples/counter.tex", "2"));
    assert!(calls("examples/chrono.tex", "0") < 7 * 3600);
}

#[test]
fn what_cannot_be_done_is_refused() {
    let cases = [
        (text("examples/bank.tex"), "--invalid", "has no initial state"),
        (text("traps/unreachable.tex"), "--conformance", "states are infinitely many"),
        (SAFE.to_owned(), "--conformance", "Turn accepts infinitely many inputs"),
        (TICKETS.to_owned(), "--conformance", "Grab allows several results"),
        (TICKETS.replace("issued' = 0", "issued' < 0"), "--invalid", "no state satisfies it"),
    ];
    for (spec, option, cause) in cases {
        let scratch = Scratch::new();
        scratch
            .write("spec.tex", spec)
            .run(&["sequences", "spec.tex", option, "-o", "runs.csv"])
            .exits(2)
            .says(cause);
        assert!(!scratch.path("runs.csv").exists());
    }
}

#[test]
fn the_chooser_gives_calls_that_are_accepted_or_refused_as_asked() {
    let model = Model::from_text(
        SAFE,
        &ModelOptions { constants: vec![("limit".into(), "40".into())], ..Default::default() },
    )
    .unwrap();
    let system = System::new(&model, &SequenceOptions { invalid: true, ..Default::default() }).unwrap();
    let (mut chooser, mut tracker) =
        (Chooser::new(&system, 0), Tracker::new(&system.catalog, Options::default()));
    let opening = system.opening();
    tracker.step(&Row { starts_run: true, ..Row::of(opening.op, opening.values) });
    for refused in [false, true].repeat(40) {
        let state = tracker.possible_state(None);
        let call = if refused { chooser.forbidden(&state) } else { chooser.enabled(&state) }.unwrap();
        assert_eq!(tracker.step(&Row { refused, ..Row::of(call.op, call.values) }).verdict, Verdict::Pass);
    }
    assert_eq!(chooser.enabled(&tracker.possible_state(None)), None);
}

#[test]
fn a_state_is_reached_on_request() {
    let model = Model::from_text(&text("traps/unreachable.tex"), &ModelOptions::default()).unwrap();
    let system = System::new(&model, &SequenceOptions::default()).unwrap();
    let calls =
        |text| Some(sequences::reach(&system, &model.term(&model.operations[0], text).unwrap())?.0.len());
    assert_eq!([calls("n = 0"), calls("n = 500"), calls("n = 7")], [Some(0), Some(250), None]);
}
