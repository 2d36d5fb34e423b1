//! `zoracle mutate`, and the `mutants` tactic.

use itertools::Itertools;
use zoracle::Model;
use zoracle::mutation::Mutants;

use crate::common::{Ran, Scratch, corpus};

const WALLET: &str = r"
\begin{schema}{Wallet} cash : \num \end{schema}
\begin{schema}{Init} Wallet' \where cash' = 5 \end{schema}
\begin{schema}{Spend} \Delta Wallet \\ n? : \nat \where n? \leq cash \\ cash' = cash - n? \end{schema}
\begin{schema}{Look} \Xi Wallet \\ n! : \num \where n! = cash \end{schema}";

const PICK: &str = r"\begin{schema}{Pick} top?, n! : \nat \where n! \in 0 \upto top? \end{schema}";

fn mutate(spec: &str, rows: &[&str], options: &[&str]) -> Ran {
    let scratch = Scratch::new();
    scratch.write("s.tex", spec).write("log.jsonl", rows.iter().map(|row| format!("{row}\n")).join(""));
    scratch.run(&[&["mutate", "s.tex", "log.jsonl", "--all"], options].concat())
}

fn changes(spec: &str) -> Vec<String> {
    let model = Model::from_text(spec, &Default::default()).unwrap();
    let mutants = model.operations.iter().flat_map(|operation| Mutants::of(&model, operation).list);
    mutants.map(|mutant| format!("{}: {}", mutant.operator, mutant.change)).collect()
}

#[test]
fn each_operator_reaches_into_definitions_and_promotion() {
    let cases: [(&str, &[&str]); 3] = [
        (
            "systems/till.tex",
            &[
                "operator: x ≥ 20 ⟶ x > 20",
                "constant: x * 8 ⟶ x * 9",
                "variable: spent div people? ⟶ balance div people?",
            ],
        ),
        (
            "systems/accounts.tex",
            &["update: strikes' = strikes + 1 ⟶ strikes' = strikes", "condition: status = frozen dropped"],
        ),
        (
            "systems/spooler.tex",
            &[
                "order: printed! ⁀ history ⟶ history ⁀ printed!",
                "operand: streak + 1 ⟶ streak",
                "member: {streak + 1, 2} ⟶ {2}",
            ],
        ),
    ];
    for (spec, expected) in cases {
        let made = changes(&std::fs::read_to_string(corpus(spec)).unwrap());
        expected
            .iter()
            .for_each(|&change| assert!(made.iter().any(|made| made == change), "{change}: {made:#?}"));
    }
}

#[test]
fn a_mutant_is_killed_survives_or_is_equivalent() {
    let spend =
        |cash: i64, n: i64| format!(r#"{{"_op":"Spend","cash":{cash},"n?":{n},"cash'":{}}}"#, cash - n);
    let refusal = r#"{"_op":"Spend","cash":1,"n?":2,"_refused":true}"#;
    let look = r#"{"_op":"Look"}"#;
    let pick = |top: i64, n: i64| format!(r#"{{"top?":{top},"n!":{n}}}"#);
    let cases: [(&str, &[&str], &str); 10] = [
        (WALLET, &[&spend(3, 0)], "survived: Spend: cash - n? ⟶ cash + n?"),
        (WALLET, &[&spend(3, 0), &spend(3, 1)], "killed: Spend: cash - n? ⟶ cash + n?\n  by log.jsonl:2"),
        (WALLET, &[&spend(3, 3)], "killed: Spend: n? ≤ cash ⟶ n? < cash"),
        (WALLET, &[&spend(3, 3)], "`generate --invalid` adds such calls"),
        (WALLET, &[refusal], "killed: Spend: n? ≤ cash dropped"),
        // With the state hidden, a wrong state counts only once an output shows it.
        (
            WALLET,
            &[r#"{"_op":"Look","n!":5}"#, r#"{"_op":"Spend","n?":2}"#, look],
            "survived: Spend: cash - n? ⟶ cash + n?",
        ),
        (
            WALLET,
            &[r#"{"_op":"Spend","n?":2}"#, r#"{"_op":"Look","n!":3}"#],
            "killed: Spend: cash - n? ⟶ cash + n?\n  by log.jsonl:2",
        ),
        // To rule out the result that a row happens to show is no fault, while others remain.
        (PICK, &[&pick(4, 0)], "survived: Pick: 0 .. top? ⟶ 1 .. top?"),
        (PICK, &[&pick(0, 0)], "killed: Pick: 0 .. top? ⟶ 1 .. top?"),
        (PICK, &[&pick(0, 0)], "equivalent: Pick: 0 .. top? ⟶ -1 .. top?"),
    ];
    for (spec, rows, expected) in cases {
        mutate(spec, rows, &[]).says(expected);
    }
}

#[test]
fn the_suggested_rows_kill_the_survivors() {
    let first = r#"{"_op":"Spend","cash":0,"n?":0,"cash'":0}"#;
    let weak = mutate(WALLET, &[first], &["--op", "Spend"]).exits(1);
    let suggested = weak.stdout.lines().filter_map(|line| line.strip_prefix("  add "));
    mutate(WALLET, &suggested.chain([first]).collect_vec(), &["--op", "Spend"]).exits(0).says("(100%)");
    mutate(WALLET, &[first], &["--op", "Spend", "--min-score", "5"]).exits(0);
}

#[test]
fn bad_evidence_is_refused() {
    mutate(WALLET, &[r#"{"_op":"Spend","cash":3,"n?":1,"cash'":3}"#], &[]).exits(2).says("log.jsonl:1: fail");
    mutate(WALLET, &[], &[]).exits(2);
    Scratch::new().write("s.tex", WALLET).run(&["mutate", "s.tex", "."]).exits(2).says("no suite.json");
}

#[test]
fn the_tactic_kills_what_the_domains_alone_do_not() {
    for (spec, operation) in [("examples/triangle.tex", "Classify"), ("systems/dates.tex", "Tomorrow")] {
        for (tactics, code) in [("none", 1), ("mutants", 0)] {
            let (scratch, spec) = (Scratch::new(), corpus(spec));
            scratch
                .run(&["generate", &spec, "-o", "out", "--op", operation, "--invalid", "--tactics", tactics])
                .exits(0);
            scratch.run(&["mutate", &spec, "out", "--op", operation]).exits(code);
        }
    }
}
