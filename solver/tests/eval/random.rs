//! The planner against trying every value, on random predicates with undefined terms.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use fastrand::Rng;
use itertools::Itertools;
use zoracle_grammar::core::{Binder, Term};
use zoracle_solver::Truth;
use zoracle_solver::eval::{Coverage, Program};

use crate::World;

/// Forms of predicates, numbers, sets and relations, in which `P`, `N`, `S` and `R` stand for those.
/// The ones before `#` have no parts.
const FORMS: [(char, &str); 4] = [
    (
        'P',
        r"i = j; i < 1; i \in s; f~i = j # N = N; N = N; N < N; N \geq N; N \neq N; N \in S; N \notin S; S = S; R = R
        S \subseteq S; (N, N) \in R; (N, N) = (N, N); P \land P; P \land P; P \lor P; \lnot P; P \implies P; P \iff P
        \exists i : S @ P; \forall j : S | P @ P; \forall i : S @ R~i = N; shipped~N = shipped~N; S \in \power S
        R \in S \pfun S; \exists s : \power (0 \upto 1) | s = S @ P",
    ),
    (
        'N',
        r"i; j; 0; 1; 2 # N + N; N - N; 2 * N; -3 * N; N * N; N \div N; R~N; \# S; \IF P \THEN N \ELSE N; \mu j : S | P",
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
    ("f", r"\{ 1 \} \pfun 0 \upto 1"),
];

fn text(sort: char, depth: u32, random: &mut Rng) -> String {
    let (leaves, others) =
        FORMS.iter().find(|(other, _)| *other == sort).unwrap().1.split_once(" # ").unwrap();
    let forms = if depth == 0 || random.u8(0..4) == 0 { leaves } else { others };
    let form = random.choice(forms.split([';', '\n']).collect_vec()).unwrap();
    let mut words = form.split_inclusive(|c: char| !c.is_alphabetic()).map(|word| match word.split_at(1) {
        (sort @ ("P" | "N" | "S" | "R"), rest) => text(sort.parse().unwrap(), depth - 1, random) + rest,
        _ => word.to_owned(),
    });
    format!("({})", words.join(""))
}

#[test]
fn searches_agree_with_brute_force() {
    let (world, mut random) = (World::new(), Rng::with_seed(4));
    let slots = DECLARED.map(|(name, _)| world.slot(name));
    let declarations = DECLARED.map(|(name, set)| world.term(&format!(r"{name} \in {set}")));
    let cases = std::env::var("ZORACLE_CASES").map_or(300, |cases| cases.parse().unwrap());
    for _ in 0..cases {
        let text = text('P', 3, &mut random);
        let (predicate, program) = (world.term(&text), Program::new(&world.theory, &world.vars));
        let (test, mut frame) = (program.predicate(&predicate), program.frame());

        let sets = DECLARED.map(|(_, set)| program.expression(&world.term(set)).value(&mut frame).unwrap());
        let (mut expected, mut truths) = (BTreeSet::new(), Vec::new());
        for values in sets.iter().map(|set| set.as_set().unwrap().iter()).multi_cartesian_product() {
            slots.iter().zip(&values).for_each(|(&slot, value)| frame.set(slot, value.clone()));
            truths.push(test.truth(&mut frame));
            expected.extend(truths.ends_with(&[Truth::True]).then_some(values));
        }
        if truths.iter().any(|truth| matches!(truth, Truth::Unknown(_))) {
            continue;
        }

        let (declared, mut found) = (Term::and(declarations.clone()), BTreeSet::new());
        let plan = program.plan(&Term::and([declared.clone(), predicate.clone()]), &slots, &[]);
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
            let truth = program
                .predicate(&Term::bind(binder, vars, declared.clone(), predicate.clone()))
                .truth(&mut frame);
            let expected = order.into_iter().find(|truth| truths.contains(truth)).unwrap();
            assert!(
                truth == expected || matches!(truth, Truth::Unknown(_)),
                "{binder:?} {text} is {truth:?}"
            );
        }
    }
}
