//! Quantifiers over whole types, against the same over enough values to tell.

use fastrand::Rng;
use zoracle_grammar::core::{Op, Term, Type, Var};
use zoracle_solver::eval::truth;
use zoracle_solver::value::Set;
use zoracle_solver::{Truth, Value};

use crate::World;
use crate::random::{cases, text};

/// Predicates and numbers, in which `DOMAIN` is what the quantifiers range over.
const NUMBERS: [(char, &str); 2] = [
    (
        'P',
        r"i \in s; i = j; i \in \nat; j \in \dom g; i \in \nat_1 \setminus s # N = N; N < N; i = N; P \land P; P \lor P; \lnot P
        P \implies P; \forall i : DOMAIN @ P; \exists j : DOMAIN @ P; \exists i : DOMAIN | P @ P; \forall j : DOMAIN | P @ P",
    ),
    ('N', r"0; 2; f~i; f~j; g~i # \IF P \THEN N \ELSE N; (\lambda i : DOMAIN @ N)~2; \# \{ i : s | P \}"),
];

const NAMES: [(char, &str); 1] = [(
    'P',
    r"who \in names; a \in names; b \notin names; a = who; a = b; b \in NAME \setminus names # P \land P; P \lor P; \lnot P
    P \implies P; \forall a : NAME @ P; \exists b : NAME @ P; \exists a : NAME | P @ P; \forall b : NAME | P @ P",
)];

#[test]
fn an_answer_for_all_integers_is_that_for_those_nearby() {
    let (world, mut random, mut decided) = (World::new(), Rng::with_seed(6), 0);
    let pairs =
        |pairs: [(i64, i64); 2]| Set::from_pairs(pairs.map(|(key, value)| (key.into(), value.into())));
    let total = Value::total(Term::op(Op::Nat1, [], Type::set(Type::Int)), pairs([(1, 2), (3, 1)]), 0.into());
    let (s, g) = (Value::set([(-1).into(), 2.into()]), pairs([(0, 2), (4, 0)]).into());
    let values = world.assignment([("i", 1.into()), ("j", 2.into()), ("s", s), ("f", total), ("g", g)]);
    for _ in 0..cases() {
        let text = format!(r"\forall i : DOMAIN @ {}", text(&NUMBERS, 'P', 3, &mut random));
        let over = |domain| truth(&world.theory, &world.term(&text.replace("DOMAIN", domain)), &values);
        let (all, nearby) = random.choice([(r"\num", r"(-5 \upto 8)"), (r"\nat", r"(0 \upto 8)")]).unwrap();
        if let answer @ (Truth::True | Truth::False | Truth::Undefined) = over(all) {
            assert_eq!(answer, over(nearby), "{text} over {all}");
            decided += 1;
        }
    }
    assert!(decided > cases() / 2);
}

#[test]
fn an_answer_for_a_given_set_holds_whatever_its_size() {
    let (world, mut random, mut decided) = (World::new(), Rng::with_seed(7), 0);
    let names = ["ann", "bob", "cy", "di", "ed"].map(Value::element);
    let values = world.assignment([("who", names[0].clone()), ("names", Value::set(names[..2].to_vec()))]);
    for _ in 0..cases() {
        let text = format!(r"\forall a : NAME @ \exists b : NAME @ {}", text(&NAMES, 'P', 3, &mut random));
        let predicate = world.term(&text);
        let answer @ (Truth::True | Truth::False) = truth(&world.theory, &predicate, &values) else {
            continue;
        };
        for size in 2..=names.len() {
            let mut values = values.clone();
            values.insert(Var::carrier(&"NAME".into()), Value::set(names[..size].to_vec()));
            assert_eq!(answer, truth(&world.theory, &predicate, &values), "{text} among {size}");
        }
        decided += 1;
    }
    assert!(decided > cases() / 10);
}
