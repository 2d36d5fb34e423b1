//! What is printed reads back as what it was.

use zoracle_grammar::{Checked, load_text, print};

use crate::random::{Generator, normal};
use crate::{BACKGROUND, spec, term, with_background};

/// Terms that print as they are written. Between them they use every operator that Z can write.
pub const CANONICAL: &[&str] = &[
    "x - (y - 1) * -x ≤ x div 2 mod y - 1 - y",
    "x = 1 ∧ (y ≠ 2 ∨ ¬ (x < y)) ⇒ (x > 0 ⇔ y ≥ 0)",
    "¬ holds(f a = 1) ∧ defined(f a)",
    "(if x ∈ Small then min s else max(s ∪ t ∪ {1})) ∉ ℕ₁",
    "s ∩ (t ∖ s) ⊆ 1 .. #s + 1 ∧ ⋃ {s, t} ⊂ ⋂ {s, ∅}",
    "(s, t, s, t) ∈ ℙ ℕ × ℙ₁ ℤ × 𝔽 s × 𝔽₁ t",
    "{r} ⊆ (s ↔ t) ∪ (s ⇸ t) ∪ (s → t) ∪ (s ⤔ t) ∪ (s ↣ t)",
    "{r} ⊆ (s ⤀ t) ∪ (s ↠ t) ∪ (s ⤖ t) ∪ (s ⇻ t) ∪ (s ⤕ t)",
    "f ⊕ {a ↦ f a + 1} = (dom f ◁ f) ▷ ran r",
    "(s ⩤ r) ⩥ t = r∼ ⨾ r⁺ ⨾ id s ⨾ r⋆",
    "r⦇s⦈ = dom(iter 2 r)",
    "disjoint ⟨s, t⟩ ∧ ⟨s⟩ partition t",
    "q ∈ seq s ∪ seq₁ s ∪ iseq s",
    "⟨head q, last q⟩ ⁀ tail q ⁀ front(rev q) = ⁀/ ⟨squash r, s ↿ q, q ↾ s⟩",
    "q prefix q ∧ q suffix q ∧ ⟨⟩ infix q",
    "b ∈ bag s ∧ b ♯ x ⋿ (2 ⊗ b) ⊎ ⟦1, 1⟧ ∧ b ⩁ items q ⊑ b",
    "c = mixed(p.x + 1) ∨ c ∈ {red, green} ∨ c ∈ ran mixed",
    "p ∈ Point ∧ {(Point)} ≠ ∅ ∧ (x, a).2 = a",
    "∀ i, j : dom q; k : A | i < j • ∃ m : ℕ • q i + m = f k",
    "(λ i : s | i > 0 • i + 1) = {i, j : ℤ | i < j} ∪ {i : 1 .. f a • (i + 1, i)}",
    "(μ i : s | i > 0) = (μ i : t • i * i)",
];

#[test]
fn terms_print_as_they_are_written() {
    let spec = spec(BACKGROUND);
    for text in CANONICAL {
        assert_eq!(term(&spec, text).display(&spec).to_string(), *text);
    }
}

#[test]
fn random_terms_read_back() {
    let spec = spec(BACKGROUND);
    for seed in 0..500 {
        let original = term(&spec, &Generator::new(seed).predicate(4));
        let shown = original.display(&spec).to_string();
        assert_eq!(normal(&term(&spec, &shown)), normal(&original), "seed {seed}: {shown}");
    }
}

#[test]
fn random_specs_read_back_to_the_same_core() {
    for seed in 0..200 {
        assert_reads_back(&with_background(&Generator::new(seed).paragraphs()));
    }
}

#[test]
fn every_form_of_paragraph_reads_back() {
    assert_reads_back(
        r"\begin{zsection} \SECTION main \parents standard\_toolkit \end{zsection}
          \begin{zed} \function 30 \leftassoc (\_ plus \_) \end{zed}
          \begin{zed} [A] \\ T ::= leaf | fork \ldata U \rdata & U ::= both \ldata T \cross T \rdata \end{zed}
          \begin{axdef} \_ plus \_ : \nat \cross \nat \fun \nat \\ n : \nat \where 1 plus 2 = 3 \\ \lnot 0 < n < 5 \end{axdef}
          \begin{gendef}[X] pick : \power X \pfun X \end{gendef}
          \begin{schema}{Box}[X] v : X \where v = pick~X \end{schema}
          \begin{zed} Pairs[X] == X \cross X \\ S == Box[Pairs[A]]~' \\ n \inrel{succ} 4 \\ (n, 4) \in succ \star \end{zed}
          \begin{zed} \vdash? \lblot v == 1 \rblot.v = (1, 2).1 \end{zed}",
    );
}

#[track_caller]
fn assert_reads_back(text: &str) {
    let checked = Checked::text("spec.tex", text).unwrap_or_else(|errors| panic!("{text}\n{errors}"));
    let shown = print::document(&checked.document);
    let again = load_text("spec.utf8", &shown).unwrap_or_else(|errors| panic!("{shown}\n{errors}"));
    let core = |spec: zoracle_grammar::Spec| {
        let schemas = spec.schemas.into_iter().map(|(name, schema)| (name, schema.predicate));
        let branches =
            spec.free_types.into_values().flat_map(|free| free.branches).map(|it| (it.name, it.argument));
        let conjectures = spec.conjectures.into_iter().map(|conjecture| conjecture.predicate);
        let facts: Vec<_> = spec.axioms.into_iter().chain(conjectures).collect();
        (spec.given_sets, branches.collect::<Vec<_>>(), facts, schemas.collect::<Vec<_>>())
    };
    assert_eq!(core(again), core(checked.lower()), "{shown}");
}
