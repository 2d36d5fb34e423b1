//! What each form of Z becomes in the core.

use zoracle_grammar::core::{Label, Op, Term};
use zoracle_grammar::toolkit::unfold;

use crate::{BACKGROUND, spec, term, with_background};

#[test]
fn terms() {
    let cases = [
        ("let z == x + 1 • z * z", "(x + 1) * (x + 1)"),
        ("let z == x • ∀ x : s • x < z", "∀ x₁ : s • x₁ < x"),
        ("∀ x : {x} • x > 0", "∀ x : {x} • x > 0"),
        ("∃₁ z : s • z > 0", "∃ z : s • z > 0 ∧ (∀ z₁ : s | z₁ > 0 • z₁ = z)"),
        ("0 < x ≤ y", "0 < x ∧ x ≤ y"),
        ("θ Point' = p", "⦉x == x', y == y'⦊ = p"),
        ("Point'", "x' ∈ ℕ ∧ y' ∈ ℕ ∧ x' ≤ y'"),
        ("{Point' • x'}", "{x', y' : ℕ | x' ≤ y' • x'}"),
        ("first(1 ↦ 2) + succ x", "(1, 2).1 + (if x ∈ ℕ then x + 1 else undefined)"),
        ("r ∘ (r∼)", "r∼ ⨾ r"),
        ("count b x", "b ♯ x"),
        ("r↗2↙", "iter 2 r"),
        ("(_ + _)", "(λ x, y : ℤ • x + y)"),
        ("(_ ⊆ _)[ℤ]", "{x, y : ℙ ℤ | x ⊆ y}"),
        ("⟨a⟩ = \"ok\"", "⟨a⟩ = ⟨\"o\", \"k\"⟩"),
        ("{(1, p)}(1).x", "({1 ↦ p} 1).x"),
        ("r ⨟ r", "r ⨾ r"),
        ("s ⊈ t", "¬ (s ⊆ t)"),
        (r"q = \nil", "q = ⟨⟩"),
        ("s ⊖ t", "(s ∖ t) ∪ (t ∖ s)"),
        ("a = \"ok\"", "a = \"ok\""),
    ];
    let spec = spec(BACKGROUND);
    for (text, expected) in cases {
        assert_eq!(term(&spec, text).display(&spec).to_string(), expected, "{text}");
    }
}

#[test]
fn schemas() {
    let cases = [
        (r"S \defs \Xi K", "k ∈ ℕ ∧ k' ∈ ℕ ∧ k' = k"),
        (r"S \defs Inc \semi Inc", "∃ k'' : ℕ • k ∈ ℕ ∧ k'' = k + 1 ∧ k'' ∈ ℕ ∧ k' ∈ ℕ ∧ k' = k'' + 1"),
        (r"S \defs [ v! : Small ] \pipe [ v? : \nat ]", "∃ v'' : Small • v'' ∈ ℕ"),
        (r"S \defs \pre Inc", "∃ k' : ℕ • k ∈ ℕ ∧ k' = k + 1"),
        (r"S \defs Point \project [ x : Small ]", "∃ y : ℕ • x ∈ ℕ ∧ x ≤ y ∧ x ∈ Small"),
        (r"S \defs Point[y/x, x/y]", "y ∈ ℕ ∧ x ∈ ℕ ∧ y ≤ x"),
        (r"S \defs (Point \hide (y))[y/x]", "∃ y₁ : ℕ • y ∈ ℕ ∧ y ≤ y₁"),
        (r"S \defs \forall x : Small @ Point", "∀ x : Small • x ∈ ℕ ∧ y ∈ ℕ ∧ x ≤ y"),
        (r"S \defs K \lor [ j : Small ]", "k ∈ ℕ ∨ j ∈ Small"),
        (r"S == [ K | k < later ] \\ later == 3", "k ∈ ℕ ∧ k < later"),
        (r"Set == \{ K | k > 0 \} \\ S \defs [ Set ]", "⦉k == k⦊ ∈ Set"),
        (r"Box[X] \defs [ v : X ] \\ S \defs Box[Small]", "v ∈ Small"),
        (r"S[X] \defs [ v : \seq X ]", "v ∈ seq X"),
        (r"S[X] \defs [ v : \seq X ] \\ T \defs S[Small]", "v ∈ seq Small"),
        (r"Two[X] == X \cross X \\ S \defs [ v : Two[A] ]", "v ∈ Two[A]"),
        (r"S \defs [ v : [ K | k > 1 ] ]", "v ∈ [k : ℕ | k > 1]"),
        (r"S \defs Inc \comp K", "∃ k'' : ℕ • k ∈ ℕ ∧ k'' = k + 1 ∧ k'' ∈ ℕ"),
        (r"S == K[a/b]", "k ∈ ℕ"),
        (r#"done == "ok" \\ S \defs [ a : A | a = done ]"#, r#"a ∈ A ∧ a = "ok""#),
        (
            r"Box[X] \defs [ v : X ] \\ S \defs [ v : A | \theta Box \in Box[A] ]",
            "v ∈ A ∧ ⦉v == v⦊ ∈ [v : A]",
        ),
        (r"S \defs [ ran : \nat | ran \in \ran succ ]", "ran ∈ ℕ ∧ ran ∈ ran(λ n : ℕ • n + 1)"),
        (r"max == 3 \\ S \defs [ K | k < max ]", "k ∈ ℕ ∧ k < max"),
        (r"S \defs [ on : \bool | on \lor on = false ]", "on ∈ 𝔹 ∧ (on = true ∨ on = false)"),
    ];
    for (paragraph, expected) in cases {
        let counter = r"K \defs [ k : \nat ] \\ Inc \defs [ \Delta K | k' = k + 1 ] \\ ";
        let spec = spec(&with_background(&format!("{counter}{paragraph}")));
        assert_eq!(spec.schemas["S"].predicate.display(&spec).to_string(), expected, "{paragraph}");
    }
}

#[test]
fn a_schema_keeps_its_labels_lines_and_declared_sets() {
    let spec = spec(
        r"\begin{schema}{Inner} n : \nat \where \exists v : \nat @ v < n \end{schema}
          \begin{schema}{State} Inner \\ v : 1 \upto 5 \end{schema}
          \begin{schema}{Op} \Delta State \\ i? : Inner \where
            n' = n \\
            v' > v \end{schema}",
    );
    let operation = &spec.schemas["Op"];
    let labels = operation.predicate.subterms().into_iter().filter_map(|term| match term.label()? {
        Label::Schema { name, strokes } => Some(format!("{name}{strokes}")),
        _ => None,
    });
    assert_eq!(labels.take(5).collect::<Vec<_>>(), ["ΔState", "State", "Inner", "State'", "Inner'"]);
    assert_eq!(operation.uses, [("ΔState".into(), "".into())]);
    let declared =
        operation.components.iter().map(|it| format!("{} : {}", it.var.name, it.declared.display(&spec)));
    assert_eq!(declared.collect::<Vec<_>>(), ["n : ℕ", "v : 1 .. 5", "n' : ℕ", "v' : 1 .. 5", "i? : Inner"]);
    let lines: Vec<_> =
        operation.predicate.conjuncts().iter().filter_map(|it| spec.line(it.span())).collect();
    assert_eq!(lines, [1, 1, 2, 1, 1, 2, 3, 4, 5]);
}

#[test]
fn a_generic_constant_is_inlined_or_has_an_instance_for_each_use() {
    let spec = spec(
        r"\begin{zed} [A] \end{zed}
          \begin{gendef}[X] none : \power X \where none = \{\} \end{gendef}
          \begin{gendef}[X] some : X \end{gendef}
          \begin{schema}{S} a : A; n : \nat \where a = some \\ n = some[\nat] \\ a \notin none \end{schema}",
    );
    let shown = |term: &Term| term.display(&spec).to_string();
    assert_eq!(shown(&spec.schemas["S"].predicate), "a ∈ A ∧ n ∈ ℕ ∧ a = some[A] ∧ n = some[ℕ] ∧ a ∉ none");
    assert_eq!(spec.axioms.iter().map(shown).collect::<Vec<_>>(), ["some[A] ∈ A", "some[ℕ] ∈ ℕ"]);
}

#[test]
fn free_types_may_refer_to_each_other() {
    let spec = spec(
        r"\begin{zed} Tree ::= node \ldata Forest \rdata \\ Forest ::= nil | cons \ldata Tree \cross Forest \rdata \end{zed}",
    );
    assert_eq!(spec.free_types.keys().collect::<Vec<_>>(), ["Tree", "Forest"]);
    let argument = spec.free_types["Forest"].branches[1].argument.as_ref().unwrap();
    assert_eq!(argument.display(&spec).to_string(), "Tree × Forest");
}

#[test]
fn a_comprehension_is_undefined_with_its_declared_set() {
    let spec = spec(BACKGROUND);
    assert!(term(&spec, "{z : s • z div x}").is_total());
    assert!(!term(&spec, "{z : 1 .. f a • z}").is_total());
}

#[test]
fn every_operator_unfolds_to_primitives_of_its_type() {
    fn unfolded(term: &Term) -> Term {
        let Some(definition) = unfold(term) else { return term.map_children(unfolded) };
        assert_eq!(definition.ty(), term.ty(), "{term:?}");
        assert!(definition.free_vars().iter().all(|var| term.mentions(var)), "{term:?}");
        unfolded(&definition)
    }
    let spec = spec(BACKGROUND);
    for text in crate::printing::CANONICAL {
        let primitive = unfolded(&term(&spec, text));
        let operators = primitive.subterms().into_iter().filter_map(Term::as_op);
        assert!(operators.map(|(op, _)| op).all(|op| op <= Op::Closure), "{text}");
    }
}
