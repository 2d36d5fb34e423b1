//! `zoracle lint`.

use crate::common::{Ran, Scratch, corpus};

const STATE: &str = r"S \defs [n : 0 \upto 9]";

fn lint(paragraphs: &[&str]) -> Ran {
    let text =
        paragraphs.iter().map(|text| format!("\\begin{{zed}} {text} \\end{{zed}}\n")).collect::<String>();
    Scratch::new().write("spec.tex", text).run(&["lint", "spec.tex"])
}

fn lint_corpus(name: &str) -> Ran {
    Scratch::new().run(&["lint", &corpus(name)])
}

#[test]
fn bank_has_unguarded_terms_and_loses_a_declaration() {
    (lint_corpus("examples/bank.tex").exits(1))
        .says("[undefined-term]: Transfer: `bal src?` can be undefined")
        .says("[undefined-term]: Transfer: `bal dst?` can be undefined")
        .says("the branch `SameAcct` does not declare `amount?`")
        .says("amount? = -1");
}

#[test]
fn a_guard_on_either_side_of_a_partial_term_is_enough() {
    let ran = lint_corpus("traps/undefined.tex").exits(1).says("Quote: `price k?`").says("Ratio: `7 div n?`");
    ran.says("findings: 2,");
}

#[test]
fn an_undefined_term_is_found_under_a_quantifier() {
    lint(&[r"All \defs [f? : \nat \pfun \nat; s? : \finset \nat | \forall i : s? @ f?~i > 0]"])
        .exits(1)
        .says("`f? i`");
}

#[test]
fn the_invariant_alone_kills_or_limits_an_operation() {
    (lint_corpus("traps/dead-op.tex").exits(1))
        .says("dead-op.tex:13:1: finding [dead-operation]: Spill")
        .says("note [implicit-precondition]: Fill")
        .says("for example: level = 5");
}

#[test]
fn contradictory_axioms_are_a_finding() {
    lint_corpus("traps/false-axiom.tex").exits(1).says("[contradictory-axioms]").says("cap > 9 (line 5)");
}

#[test]
fn sound_specs_have_only_notes() {
    lint_corpus("examples/chrono.tex").exits(0).says("findings: 0, notes: 0");
    lint_corpus("examples/max.tex").exits(0).says("note [overlapping-branches]");
    lint_corpus("traps/nondeterministic.tex")
        .exits(0)
        .says("note [nondeterminism]")
        .says("[uncovered-inputs]");
    lint_corpus("traps/dialect-precedence.tex").exits(0).says("note [brackets]");
}

#[test]
fn an_initialisation_must_have_a_state() {
    lint(&[STATE, r"Init \defs [S' | n' = 10]"]).exits(1).says("spec.tex:2:").says("[no-initial-state]");
}

#[test]
fn a_branch_is_dead_only_if_no_operation_takes_it() {
    let step = r"Step \defs [\Delta S | (n < 5 \land n' = 0) \lor (n > 7 \land n' = 1)]";
    let low = r"Low \defs [Step | n < 6]";
    lint(&[STATE, step, low]).exits(1).says("the branch `n > 7 ∧ n' = 1` can never be taken");
    lint(&[STATE, step, low, r"High \defs [Step | n > 2]"]).exits(0);
}

#[test]
fn a_forgotten_result_is_found_unless_the_invariant_fixes_it() {
    let step = r"Step \defs [\Delta T | a' = a + 1]";
    lint(&[r"T \defs [a, b : \nat]", step]).exits(1).says("it never mentions `b'`");
    lint(&[r"T \defs [a, b : \nat | b = 2 * a]", step]).exits(0);
}

#[test]
fn a_false_conjecture_gets_a_counterexample() {
    lint(&[r"\vdash? \forall k : \nat @ k * 2 > k"]).exits(1).says("[false-conjecture]").says("k = 0");
    lint(&[r"\vdash? \forall k : \nat @ k * 2 \geq k"]).exits(0);
}

#[test]
fn a_waiver_takes_out_just_what_it_names() {
    let scratch = Scratch::new();
    scratch.write("bank.tex", std::fs::read(corpus("examples/bank.tex")).unwrap());
    let with = |waivers: &str| {
        scratch.write("zoracle.toml", format!("[lint]\nwaive = [{waivers}]")).run(&["lint", "bank.tex"])
    };
    with(r#""undefined-term:Transfer""#).exits(1).says("findings: 1,");
    with(r#""undefined-term", "lost-declaration:Transfer""#).exits(0).says("waived: 3");
    with(r#""undefined-term:Move""#).exits(1).says("the waiver `undefined-term:Move` matches nothing");
    with(r#""undefined-terms""#).exits(2).says("did you mean `undefined-term`?");
}

#[test]
fn a_deadlock_is_noted_only_if_a_run_reaches_it() {
    let (init, up) = (r"Init \defs [S' | n' = 1]", r"Up \defs [\Delta S | n' = n + 2]");
    lint(&[STATE, init, up]).exits(0).says("note [deadlock]").says("Init, Up × 4, which leaves n = 9");
    let ran = lint(&[STATE, init, up, r"Wrap \defs [\Delta S | n = 9 \land n' = 1]"]).exits(0);
    assert!(!ran.stdout.contains("deadlock"), "8 is stuck, but no run reaches it");
}

#[test]
fn a_function_with_an_equation_for_each_constructor_is_never_undefined() {
    let spec = r"\begin{zed} [E] \also T ::= a \ldata E \rdata | b \ldata E \rdata \end{zed}
        \begin{axdef} f : T \fun E \where \forall e : E @ f(a~e) = e \land f(b~e) = e \end{axdef}
        \begin{zed} First \defs [q? : \seq_1 T; e! : E | e! = f(head~q?)] \end{zed}";
    Scratch::new().write("spec.tex", spec).run(&["lint", "spec.tex"]).exits(0);
}
