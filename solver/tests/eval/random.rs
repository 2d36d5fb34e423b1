//! The planner against trying every value, on random predicates with undefined terms.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use itertools::Itertools;
use zoracle_grammar::core::{Binder, Term};
use zoracle_solver::eval::{Coverage, Frame, Program};
use zoracle_solver::{Truth, Value};

use crate::World;

/// Forms of predicates, clues to `s` or `f`, numbers, sets and relations, for which `P`, `C`, `N`, `S` and `R` stand.
/// The ones before `#` have no parts.
const FORMS: [(char, &str); 5] = [
    (
        'P',
        r"i = j; i < 1; i \in s; f~i = j # N = N; N = N; N < N; N \geq N; N \neq N; N \in S; N \notin S; S = S; R = R
        S \subseteq S; (N, N) \in R; (N, N) = (N, N); P \land P; P \land P; P \lor P; \lnot P; P \implies P; P \iff P
        \exists i : S @ P; \forall j : S | P @ P; \forall i : S @ R~i = N; shipped~N = shipped~N; S \in \power S
        R \in S \pfun S; \exists s : \power (0 \upto 1) | s = S @ P",
    ),
    (
        'C',
        r"1 \in s; 2 \notin s; f~1 = j # s \cup S = S; S \cap s = S; S \setminus s = S; s \setminus S = S; s \subseteq S
        S \subseteq s; \langle s, S \rangle \partition S; \disjoint \langle S, s \rangle; \forall j : S @ j \in s \iff P
        \forall i : 1 \upto 2 @ P \iff i \in s; \forall j : S | P @ j \notin s; \{ N \} \ndres f = \{ N \} \ndres R
        \{ 1, i \} \ndres f = \{ 1, i \} \ndres R; \{ 2 \} \ndres f = R; f~2 = N; f~N = N; \dom f = S; S \dres f = R; f \inv = R
        f \in \seq \nat; f \in \iseq \nat; \ran f = S; items~f = items~R; head~f = N; tail~f = R; f \in \bag \nat; f \bcount 2 = N
        f \in (1 \upto 2) \fun \nat; \forall j : 1 \upto 2 | j \neq N @ f~j = R~j; f \uplus R = R; f \subbageq R; \forall j : \dom f | j > 1 @ f (j - 1) < f~j
        \forall i : \dom f @ \forall j : \dom f | i \leq j @ f~i \geq f~j; \forall j : S @ f~j \leq f (j + 1)",
    ),
    (
        'N',
        r"i; j; 0; 1; 2 # N + N; N - N; 2 * N; -3 * N; N * N; N \div N; N \mod N; R~N; \# S; \IF P \THEN N \ELSE N; \mu j : S | P",
    ),
    (
        'S',
        r"s; \{ 1 \}; \dom f # \{ N \}; \{ N, N \}; N \upto N; S \cup S; S \cap \nat; S \setminus S; \dom R; \ran R
        \{ i : S | P \}; \{ j : S @ N \}; \IF P \THEN S \ELSE S; R \limg S \rimg",
    ),
    (
        'R',
        r"f; \langle 1, 0 \rangle # \langle N \rangle; R \cat R; R \oplus \{ N \mapsto N \}; R \inv; S \ndres R; S \cross S
        \lambda i : S @ N; R \cup R; R \rres S",
    ),
];

const DECLARED: [(&str, &str); 4] = [
    ("i", r"-1 \upto 2"),
    ("j", r"0 \upto 1"),
    ("s", r"\power (1 \upto 2)"),
    ("f", r"1 \upto 2 \pfun 0 \upto 1"),
];

/// A random phrase of a sort. In the `forms`, each sort's letter stands for such a phrase.
pub fn text(forms: &[(char, &str)], sort: char, depth: u32, random: &mut Rng) -> String {
    let (leaves, others) =
        forms.iter().find(|(other, _)| *other == sort).unwrap().1.split_once(" # ").unwrap();
    let choices = if depth == 0 || random.u8(0..4) == 0 { leaves } else { others };
    let form = random.choice(choices.split([';', '\n']).collect_vec()).unwrap();
    let mut words = form.split_inclusive(|c: char| !c.is_alphabetic()).map(|word| {
        let (name, rest) = word.split_at(word.trim_end_matches(|c: char| !c.is_alphabetic()).len());
        match forms.iter().find(|(sort, _)| name.parse() == Ok(*sort)) {
            Some(&(sort, _)) => text(forms, sort, depth - 1, random) + rest,
            None => word.to_owned(),
        }
    });
    format!("({})", words.join(""))
}

pub fn cases() -> usize {
    std::env::var("ZORACLE_CASES").map_or(300, |cases| cases.parse().unwrap())
}

#[test]
fn searches_agree_with_brute_force() {
    let (world, mut random) = (World::new(), Rng::with_seed(4));
    (0..cases()).for_each(|_| check(&world, &text(&FORMS, 'P', 3, &mut random)));
}

/// Random clues seldom fit together, so these are all true of one choice of values.
#[test]
fn clues_that_fit_lose_no_solution() {
    let (world, mut random) = (World::new(), Rng::with_seed(5));
    let program = Program::new(&world.theory, &world.vars);
    let mut frame = program.frame();
    let choices = choices(&world, &program);
    for _ in 0..cases() {
        load(&world, random.choice(&choices).unwrap(), &mut frame);
        let count = random.usize(2..7);
        let clues = std::iter::repeat_with(|| text(&FORMS, 'C', random.u32(1..3), &mut random));
        let is_true = |clue: &String| program.predicate(&world.term(clue)).truth(&mut frame) == Truth::True;
        check(&world, &clues.filter(is_true).take(count).join(r" \land "));
    }
}

/// Each way to give the declared variables values.
fn choices(world: &World, program: &Program) -> Vec<Vec<Value>> {
    let sets =
        DECLARED.map(|(_, set)| program.expression(&world.term(set)).value(&mut program.frame()).unwrap());
    sets.iter().map(|set| set.as_set().unwrap().iter()).multi_cartesian_product().collect()
}

fn load(world: &World, values: &[Value], frame: &mut Frame) {
    DECLARED.iter().zip(values).for_each(|((name, _), value)| frame.set(world.slot(name), value.clone()));
}

fn check(world: &World, text: &str) {
    let (predicate, program) = (world.term(text), Program::new(&world.theory, &world.vars));
    let (test, mut frame) = (program.predicate(&predicate), program.frame());
    let (mut expected, mut truths) = (BTreeSet::new(), Vec::new());
    for values in choices(world, &program) {
        load(world, &values, &mut frame);
        truths.push(test.truth(&mut frame));
        expected.extend(truths.ends_with(&[Truth::True]).then_some(values));
    }
    if truths.iter().any(|truth| matches!(truth, Truth::Unknown(_))) {
        return;
    }

    // The planner goes by the first declaration that it meets, which the text may hold.
    let declared = Term::and(DECLARED.map(|(name, set)| world.term(&format!(r"{name} \in {set}"))));
    let (slots, mut found) = (DECLARED.map(|(name, _)| world.slot(name)), BTreeSet::new());
    let plan = program.plan(&Term::and([predicate.clone(), declared.clone()]), &slots, &[]);
    let coverage = plan.solve(&mut frame, |frame| {
        assert!(found.insert(slots.map(|slot| frame.get(slot).unwrap().clone()).to_vec()), "{text}");
        ControlFlow::Continue(())
    });
    assert!(
        if coverage == Coverage::Complete { found == expected } else { found.is_subset(&expected) },
        "{text}"
    );

    for (binder, order) in [
        (Binder::Exists, [Truth::True, Truth::Undefined, Truth::False]),
        (Binder::Forall, [Truth::False, Truth::Undefined, Truth::True]),
    ] {
        let vars = slots.map(|slot| world.vars[slot].clone()).to_vec();
        let quantified = Term::bind(binder, vars, declared.clone(), predicate.clone());
        let truth = program.predicate(&quantified).truth(&mut frame);
        let expected = order.into_iter().find(|truth| truths.contains(truth)).unwrap();
        assert!(truth == expected || matches!(truth, Truth::Unknown(_)), "{binder:?} {text} is {truth:?}");
    }
}
