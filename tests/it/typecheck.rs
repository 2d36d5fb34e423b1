//! `zoracle typecheck` and `zoracle show`.

use serde_json::{Value, json};

use crate::common::{Scratch, corpus};

const GOOD: &str = r"
\begin{zed} [ID] \\ Mode ::= off | on \ldata \nat \rdata \\ Twice[X] == X \cross X \end{zed}
\begin{axdef} limit : \nat \end{axdef}
\begin{schema}{Counter} n : \nat \where n \leq limit \end{schema}
\begin{schema}{Add} \Delta Counter \\ k? : \nat_1 \where n' = n + k? \end{schema}";

const BAD: &str =
    "\\begin{schema}{S}\n  count : \\nat\n\\where\n  cuont = 1 \\\\\n  count = \\{1\\}\n\\end{schema}";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("good.tex", GOOD).write("bad.tex", BAD);
    scratch
}

#[test]
fn the_exit_code_is_that_of_the_worst_spec() {
    let scratch = scratch();
    let quiet = scratch.run(&["typecheck", "good.tex", &corpus("examples/bank.tex")]).exits(0);
    assert_eq!(quiet.stdout + &quiet.stderr, "");
    scratch
        .run(&["typecheck", "bad.tex", "good.tex"])
        .exits(1)
        .says("bad.tex:4:3")
        .says("expected `ℤ`, found `ℙ ℤ`");
    scratch.run(&["typecheck", "missing.tex", "bad.tex"]).exits(2).says("missing.tex").says("bad.tex:5");
}

#[test]
fn types_are_listed() {
    insta::assert_snapshot!(scratch().run(&["typecheck", "--types", "good.tex"]).exits(0).stdout, @"
    given ID : ℙ ID
    free Mode : ℙ Mode
    branch off : Mode
    branch on : ℙ (ℤ × Mode)
    abbreviation Twice[X] : ℙ (X × X)
    constant limit : ℤ
    schema Counter : ℙ [n : ℤ]
    schema Add : ℙ [k? : ℤ; n : ℤ; n' : ℤ]
    ");
}

#[test]
fn errors_come_as_json() {
    let ran = scratch().run(&["typecheck", "--format", "json", "bad.tex"]).exits(1);
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let place =
        json!({"file": "bad.tex", "line": 4, "column": 3, "end_line": 4, "end_column": 8, "text": ""});
    let expected =
        json!({"message": "`cuont` is not declared", "labels": [place], "help": "did you mean `count`?"});
    assert_eq!((&report["errors"][0], report["errors"].as_array().unwrap().len()), (&expected, 2));
}

#[test]
fn a_shown_spec_is_a_spec() {
    let scratch = scratch();
    let shown =
        scratch.run(&["show", "good.tex"]).exits(0).says("┌ Counter\n  n : ℕ\n|\n  n ≤ limit\n└").stdout;
    assert_eq!(scratch.write("shown.utf8", &shown).run(&["show", "shown.utf8"]).exits(0).stdout, shown);
}

#[test]
fn a_schema_is_shown_expanded_with_its_precondition() {
    insta::assert_snapshot!(scratch().run(&["show", "good.tex", "Add"]).exits(0).stdout, @"
    ┌ Add
      n, n' : ℕ
      k? : ℕ₁
    |
      n ≤ limit
      n' ≤ limit
      n' = n + k?
    └

    ┌ pre Add
      n : ℕ
      k? : ℕ₁
    |
      n ≤ limit
      n + k? ∈ ℕ
      n + k? ≤ limit
    └
    ");
    let transfer = scratch().run(&["show", &corpus("examples/bank.tex"), "Transfer"]).exits(0);
    transfer.says("   report! = ok) ∨\n  (bal' = bal ∧\n   src? = dst? ∧\n");
    scratch().run(&["show", "good.tex", "Ad"]).exits(2).says("`Add`");
}
