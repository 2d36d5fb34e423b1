//! Goals that the unbounded encoding must refute, and look-alikes that it must not.

use rayon::prelude::*;
use zoracle::Model;
use zoracle_grammar::core::Term;
use zoracle_solver::simplify::assumed;
use zoracle_solver::smt::Context;
use zoracle_solver::unbounded::{Effort, Prover, hypotheses};

const SPEC: &str = r"
\begin{zed}
  [X] \\ Colour ::= red | green | blue \\
  Tree ::= leaf | node \ldata Tree \cross (0 \upto 9) \cross Tree \rdata
\end{zed}
\begin{schema}{Account} owner : X \\ keys : \power X \\ balance : \nat \where owner \in keys \end{schema}
\begin{axdef}
  fact : \nat \fun \nat \\ sum : \seq \nat \fun \nat
\where
  fact~0 = 1 \\ \forall n : \nat_1 @ fact~n = n * fact~(n - 1) \\
  \forall w : \seq \nat @ sum~w = \IF w = \langle \rangle \THEN 0 \ELSE head~w + sum~(tail~w)
\end{axdef}
\begin{schema}{Variables}
  a?, b?, c? : X \\ i, j : \num \\ s, t, u : \power X \\ m, n : \power \num \\ ss : \power (\power X) \\
  f, g : X \pfun \num \\ e : X \pinj X \\ r, r2 : X \rel X \\ p, q : \seq X \\ v, w : \seq \nat \\
  o : \iseq X \\ ba, bb : \bag X \\ owns : X \pfun \power X \\ queues : X \pfun \seq X \\
  accounts : X \pfun Account \\ tree, tree2 : Tree \\ colours : \power Colour \\ pp : \seq (\seq X)
\end{schema}";

/// Goals, one a line. Each is a list of literals, and `~` before one means "is not true".
const CARDINALITY: &str = "
    s ⊆ t ; #s > #t
    s ⊂ t ; #s = #t
    s ⊆ t ; #s = #t ; s ≠ t
    a? ∉ s ; t = s ∪ {a?} ; #s < 50 ; ~ #t ≤ 50
    a? ∈ s ; #s ≤ 50 ; ~ #(s ∖ {a?}) < 50
    ~ #s < 5 ; ~ #s ≥ 5
    ~ ∀ k : ran owns • #k ≥ 0
    a? ∈ s ; b? ∈ s ; c? ∈ s ; a? ≠ b? ; b? ≠ c? ; a? ≠ c? ; #s = 2
    #s = 2 ; ∀ x, y : s • x = y
    s ∪ t ⊆ u ; s ∩ t = ∅ ; #s + #t > #u
    #s = 60 ; #t = 60 ; #(s ∪ t) ≤ 100 ; s ∩ t = ∅
    ⟨s, t⟩ partition u ; #s + #t ≠ #u
    #(s ∪ t ∪ u) > #s + #t + #u
    m ⊆ 1..1000 ; #m > 1000
    m ⊆ 1..1000 ; #m = 1000 ; i ∈ 1..1000 ; i ∉ m
    (∀ x : m • 0 < x ∧ x ≤ 100) ; #m > 100
    #colours > 3
    #colours = 3 ; red ∉ colours
    #{ x : s | f x > 0 } > #s
    #{ x : s • f x } > #s
    #f ≠ #(dom f)
    #(ran f) > #f
    a? ∈ dom f ; #(f ⊕ {a? ↦ 1}) ≠ #f
    a? ∉ dom f ; g = f ∪ {a? ↦ 1} ; #g ≠ #f + 1
    dom f = s ; #s ≤ 9 ; ~ #({a?} ⩤ f) ≤ 9
    #(f ▷ m) > #f
    #(r ⦇ s ⦈) > #r
    (∀ x : dom owns • #(owns x) ≤ 3) ; a? ∈ dom owns ; #(owns a?) > 3
    (∀ x : dom owns • #(owns x) ≤ 3) ; #(owns a?) < 3 ; ~ ∀ k : ran (owns ⊕ {a? ↦ owns a? ∪ {b?}}) • #k ≤ 3
    (∀ x : X • #(r ⦇ {x} ⦈) ≤ 3) ; #(r ⦇ {a?} ⦈) > 3
    (∀ x : X • #(r ▷ {x}) ≤ 3) ; #(r ▷ {a?}) < 3 ; ~ ∀ x : X • #((r ∪ {b? ↦ a?}) ▷ {x}) ≤ 3
    (∀ x : m • #(f ▷ {x}) ≤ 3) ; ~ ∀ x : m • #(({a?} ⩤ f) ▷ {x}) ≤ 3
    (∀ x : m • #(f ▷ {x}) ≤ 3) ; #(f ▷ {i}) < 3 ; ~ ∀ x : m • #((f ⊕ {a? ↦ i}) ▷ {x}) ≤ 3
    (∀ x : s • #(r ⦇ {x} ⦈) ≤ 3) ; #(r ⦇ {a?} ⦈) < 3 ; r2 = r ∪ {a? ↦ b?} ; ~ ∀ x : s • #(r2 ⦇ {x} ⦈) ≤ 3
    (∀ x : s • #(r ⦇ {x} ⦈) ≤ 3) ; r2 = r ∖ {a? ↦ b?} ; ~ ∀ x : s • #(r2 ⦇ {x} ⦈) ≤ 3
    (∀ x : m • #{ y : dom f | f y = x } ≤ 3) ; g = {a?} ⩤ f ; ~ ∀ x : m • #{ y : dom g | g y = x } ≤ 3
    (∀ x : m • #{ y : s | f y = x } < 3) ; g = f ⊕ {a? ↦ i} ; ~ ∀ x : m • #{ y : s | g y = x } ≤ 3
    (∀ x, y : dom owns | x ≠ y • owns x ∩ owns y = ∅) ; #(owns a?) > 3 ; ~ disjoint (owns ⊕ {a? ↦ owns a? ∖ {b?}})
    (∀ k : ss • #k = 2) ; s ∈ ss ; s ⊆ {a?}";

const INJECTIONS: &str = "
    #(ran e) ≠ #(dom e)
    e ∈ s ↣ t ; #s > #t
    e ∈ s ⤖ t ; #s ≠ #t
    f ∈ s ↠ m ; #s < #m
    f ∈ s ↣ 1..100 ; #s = 101
    e a? = e b? ; a? ≠ b?
    a? ∈ dom e ; ~ (e∼) (e a?) = a?
    a? ∉ dom e ; b? ∉ ran e ; e ∪ {a? ↦ b?} ∉ X ⤔ X
    b? ∈ ran e ; a? ∉ dom e ; e ⊕ {a? ↦ b?} ∈ X ⤔ X
    e ⨾ e ∉ X ⤔ X
    f ∈ X ⤔ 1..100 ; #f < 100 ; a? ∉ dom f ; ~ f ∪ {a? ↦ min ((1..100) ∖ ran f)} ∈ X ⤔ 1..100
    f ∈ X ⇸ 1..100 ; #f < 100 ; (1..100) ∖ ran f = ∅
    #(ran o) ≠ #o
    ran o ⊆ s ; #o > #s
    a? ∉ ran o ; o ⁀ ⟨a?⟩ ∉ iseq X
    o ≠ ⟨⟩ ; head o ∈ ran (tail o)
    o ↾ s ∉ iseq X";

const SEQUENCES: &str = "
    p ⁀ ⟨a?⟩ = ⟨⟩
    p ≠ ⟨⟩ ; ⟨head p⟩ ⁀ tail p ≠ p
    p ≠ ⟨⟩ ; front p ⁀ ⟨last p⟩ ≠ p
    rev (rev p) ≠ p
    rev (p ⁀ q) ≠ rev q ⁀ rev p
    q = p ⁀ ⟨a?⟩ ; last q ≠ a?
    p ⁀ ⟨a?⟩ = q ⁀ ⟨b?⟩ ; p ≠ q
    ran p = ∅ ; #p > 0
    #p = 1 ; #(ran p) ≠ 1
    p ≠ ⟨⟩ ; ran p ≠ ran (tail p) ∪ {head p}
    #(p ↾ s) > #p
    a? ∈ ran p ; #(p ↾ (X ∖ {a?})) = #p
    ran p ⊆ s ; p ↾ s ≠ p
    ran (p ↾ s) ≠ ran p ∩ s
    i ∈ dom p ; #(squash ({i} ⩤ p)) ≠ #p - 1
    i ∈ dom p ; p ⊕ {i ↦ a?} ∉ seq X
    i ∈ dom p ; q = p ⊕ {i ↦ a?} ; #q ≠ #p
    p ∪ {#p + 1 ↦ a?} ≠ p ⁀ ⟨a?⟩
    0 ≤ i ≤ #p ; (1..i) ◁ p ∉ seq X
    0 ≤ i ≤ #p ; (1..i) ↿ p ≠ (1..i) ◁ p
    p prefix q ; q prefix p ; p ≠ q
    (∀ k : 1..#w - 1 • w k < w (k + 1)) ; #w ≥ 2 ; w 2 ≤ head w
    (∀ k, l : dom w | k < l • w k ≤ w l) ; w ≠ ⟨⟩ ; head w ≠ min (ran w)
    (∀ k, l : dom w | k < l • w k ≤ w l) ; v = w ⁀ ⟨last w + 1⟩ ; ~ ∀ k, l : dom v | k < l • v k ≤ v l
    (∀ k : ran queues • #k ≤ 5) ; queues a? ≠ ⟨⟩ ; ~ ∀ k : ran (queues ⊕ {a? ↦ tail (queues a?)}) • #k ≤ 5
    a? ∈ dom queues ; queues ⊕ {a? ↦ queues a? ⁀ ⟨b?⟩} ∉ X ⇸ seq X
    i ∈ dom pp ; pp i ≠ ⟨⟩ ; ~ pp ⊕ {i ↦ tail (pp i)} ∈ seq (seq X)
    i ≥ 0 ; ~ (λ k : 1..i • a?) ⊕ p ⊕ ((1..i) ⩤ ((λ k : 1..i • a?) ⁀ q)) ∈ seq X
    i ≥ 0 ; ~ (1..j) ◁ (λ k : 1..#p - i • p (k + i)) ∈ seq X
    p ∈ ran pp ; #p > #(⁀/ pp)";

const CLOSURES: &str = "
    a? ↦ b? ∈ r ; b? ↦ c? ∈ r ; a? ↦ c? ∉ r⁺
    r⁺ ∩ id X = ∅ ; a? ↦ b? ∈ r ; b? ↦ a? ∈ r
    r⁺ ∩ id X = ∅ ; b? ↦ a? ∉ r⋆ ; (r ∪ {a? ↦ b?})⁺ ∩ id X ≠ ∅
    r⁺ ∩ id X = ∅ ; (s ⩤ r)⁺ ∩ id X ≠ ∅
    r ⊆ r2 ; ~ r⁺ ⊆ r2⁺
    r ⨾ r ⊆ r ; r⁺ ≠ r
    dom (r⁺) ≠ dom r
    r ⦇ s ⦈ ⊆ s ; a? ∈ s ; ~ r⋆ ⦇ {a?} ⦈ ⊆ s
    e⁺ ∩ id X = ∅ ; a? ∉ ran e ; a? ≠ b? ; (e ⊕ {a? ↦ b?})⁺ ∩ id X ≠ ∅";

const BAGS: &str = "
    ba ♯ a? < 0
    (ba ⊎ ⟦a?⟧) ♯ a? ≠ ba ♯ a? + 1
    ba ⊎ bb ≠ bb ⊎ ba
    (ba ⊎ bb) ⩁ bb ≠ ba
    ba ⊎ bb ∉ bag X
    ba ⊑ bb ; bb ⊑ ba ; ba ≠ bb
    ~ ba ⩁ bb ⊑ ba
    dom (items p) ≠ ran p
    items p ♯ a? > #p
    items (p ⁀ ⟨a?⟩) ≠ items p ⊎ ⟦a?⟧";

const OTHERS: &str = "
    i ∈ m ; i > max m
    m ⊆ ℕ ; m ≠ ∅ ; ~ min m ∈ m
    m ⊆ n ; min m < min n
    j > 0 ; i mod j ≥ j
    j < 0 ; i mod j > 0
    a? ∉ dom f ; f a? = f a?
    s ∈ ss ; t ∉ ss ; s ⊆ t ; t ⊆ s
    s ∈ ss ; ~ s ⊆ ⋃ ss
    disjoint owns ; a? ≠ b? ; c? ∈ owns a? ∩ owns b?
    ~ ∃ k : ℙ X • k ⊆ s ∧ a? ∉ k
    ~ ∃ k : ℙ X • s ⊆ k ∧ a? ∈ k ∧ k ⊆ s ∪ {a?}
    m ∈ 𝔽 ℕ ; ~ ∃ k : ℕ • k ∉ m
    (accounts a?).owner ∉ (accounts a?).keys
    tree = node (tree, 1, leaf)
    tree ≠ leaf ; tree ∉ ran node
    tree = node (tree2, i, leaf) ; i > 9
    node (tree, i, leaf) = node (tree2, j, leaf) ; tree ≠ tree2
    i ∈ 0..3 ; fact i > 6
    w = ⟨i, j⟩ ; sum w ≠ i + j
    w ≠ ⟨⟩ ; sum w ≠ head w + sum (tail w)";

/// Each has a solution, though some only with an infinite set or a small given set.
const SATISFIABLE: &str = "
    m = ℕ
    e ∈ s ↣ s ; ran e ≠ s
    m ≠ ∅ ; ~ min m ∈ m
    ∀ x, y : X • x = y
    #X = 1000
    ~ f a? = 1 ; ~ f a? ≠ 1
    ~ i div j = i div j";

#[test]
fn cardinality() {
    check(CARDINALITY, true);
}

#[test]
fn injections() {
    check(INJECTIONS, true);
}

#[test]
fn sequences() {
    check(SEQUENCES, true);
}

#[test]
fn closures() {
    check(CLOSURES, true);
}

#[test]
fn bags() {
    check(BAGS, true);
}

#[test]
fn numbers_sets_of_sets_free_types_and_recursion() {
    check(OTHERS, true);
}

#[test]
fn what_has_a_solution_is_never_refuted() {
    check(SATISFIABLE, false);
}

fn check(goals: &str, refuted: bool) {
    let model = Model::from_text(SPEC, &Default::default()).unwrap();
    let goals: Vec<&str> = goals.trim().lines().map(str::trim).collect();
    let wrong: Vec<_> = goals.par_iter().filter(|goal| is_refuted(&model, goal) != refuted).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn is_refuted(model: &Model, goal: &str) -> bool {
    let variables = model.operation("Variables").unwrap();
    let prepare = |term: &Term| assumed(&model.theory, term);
    let literal = |text: &str| match text.strip_prefix("~ ") {
        Some(text) => model.term(&variables, text).unwrap().not_true(),
        None => model.term(&variables, text).unwrap(),
    };
    let literals: Vec<Term> = goal.split(" ; ").map(|text| prepare(&literal(text))).collect();
    let is_relevant =
        |term: &Term| term.free_vars().iter().any(|var| literals.iter().any(|l| l.mentions(var)));
    let declarations = model.theory.expand(&model.spec().schemas["Variables"].predicate).conjuncts();
    let declarations: Vec<Term> =
        declarations.into_iter().filter(is_relevant).map(|term| prepare(&term)).collect();
    let literals = [declarations, literals].concat();
    let prover = Prover::new(&model.theory, &Context::default());
    let finite = hypotheses(&model.theory, &literals);
    [Effort::Quick, Effort::Thorough]
        .into_iter()
        .any(|effort| prover.refute(&literals, &finite, effort).is_some())
}
