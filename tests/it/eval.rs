//! `zoracle eval`.

use crate::common::Scratch;

const SPEC: &str = r"\begin{zed} [ID] \\ Colour ::= red | green \end{zed}
\begin{axdef}
  limit, twin : \nat \\ fact : \nat \fun \nat
\where
  limit > 3 \\ 2 * twin + 1 = 15 \\
  fact~0 = 1 \\ \forall n : \nat_1 @ fact~n = n * fact~(n - 1)
\end{axdef}
";

#[test]
fn a_term_has_a_value_or_is_undefined_or_unknown() {
    let scratch = Scratch::new();
    scratch.write("spec.tex", SPEC);
    for (term, answer, code) in [
        (r"-7 \div 2", "-4", 0),
        ("fact 20 * 100", "243290200817664000000", 0),
        ("{ x : 1..5 | x mod 2 = 1 • x * x }", "{1, 9, 25}", 0),
        ("rev ⟨red, green⟩ ⁀ ⟨red⟩", "⟨green, red, red⟩", 0),
        ("twin", "7", 0),
        ("limit ≥ 2", "true", 0),
        ("∀ x : ℕ • ∃ y : ℕ • y > x", "true", 0),
        ("∀ s, t : ℙ ID • s ∩ t ⊆ s", "true", 0),
        ("limit < 2", "false", 1),
        ("# ℕ", "undefined", 1),
        ("1 div 0 = limit", "undefined", 1),
        ("limit", "unknown", 3),
        ("limit = 4", "unknown", 3),
        ("∀ a, b : ID • a = b", "unknown", 3),
    ] {
        let ran = scratch.run(&["eval", "spec.tex", term]);
        assert_eq!((ran.stdout.trim(), ran.code), (answer, code), "{term}: {}", ran.stderr);
    }
}

#[test]
fn options_fix_constants_choose_the_notation_and_dump_queries() {
    let scratch = Scratch::new();
    scratch.write("spec.tex", SPEC);
    scratch
        .run(&["eval", "spec.tex", "2 .. limit", "--set", "limit=4", "--values", "json"])
        .exits(0)
        .says("[2,3,4]");
    scratch.run(&["eval", "spec.tex", "limit > 1", "--dump-smt", "queries"]).exits(0);
    let mut files = scratch.path("queries").read_dir().unwrap().map(|file| file.unwrap().path());
    assert!(files.any(|path| std::fs::read_to_string(path).unwrap().contains("(check-sat-assuming")));
}

#[test]
fn each_conjecture_gets_a_line() {
    let conjectures = ["limit > 0", "limit < 0", r"limit \mod 0 = 0", "limit = 9"];
    let scratch = Scratch::new();
    let paragraphs = conjectures.map(|text| format!("\\begin{{zed}} \\vdash? {text} \\end{{zed}}\n"));
    scratch.write("spec.tex", SPEC.to_owned() + &paragraphs.concat());
    let ran = scratch.run(&["eval", "spec.tex"]).exits(1).says("11: it depends on a loose constant");
    assert_eq!(ran.stdout, "8: true\n9: false\n10: undefined\n11: unknown\n");
}

#[test]
fn a_bad_term_or_nothing_to_evaluate_is_an_error() {
    let scratch = Scratch::new();
    scratch.write("spec.tex", SPEC);
    scratch.run(&["eval", "spec.tex", "limt + 1"]).exits(2).says("limt");
    scratch.run(&["eval", "spec.tex"]).exits(2).says("has no conjecture");
}
