//! The truth of predicates, closed or with given values.

use zoracle_grammar::core::{Op, Term, Type, Var};
use zoracle_solver::eval::truth;
use zoracle_solver::value::Set;
use zoracle_solver::{Assignment, Truth, Value};

use crate::World;

/// Each line is an expected answer and a predicate.
fn check(world: &World, values: &Assignment, cases: &str) {
    let mut wrong = Vec::new();
    for (expected, text) in cases.lines().filter_map(|line| line.trim().split_once(' ')) {
        let answer = truth(&world.theory, &world.term(text), values);
        let word = match answer {
            Truth::True => "true",
            Truth::False => "false",
            Truth::Undefined => "undefined",
            Truth::Unknown(_) => "unknown",
        };
        if word != expected {
            wrong.push(format!("{text} is {answer:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn closed(cases: &str) {
    check(&World::new(), &Assignment::new(), cases);
}

#[test]
fn integers_are_unbounded_and_round_down() {
    closed(
        r"true 7 \div -2 = -4 \land 7 \mod -2 = -1 \land -7 \div 2 = -4 \land -7 \mod 2 = 1
          true 9223372036854775807 + 1 - 1 = 9223372036854775807
          true -9223372036854775808 \div -1 > 9223372036854775807
          true -9223372036854775809 < -9223372036854775808
          undefined 1 \div 0 = 1",
    );
}

#[test]
fn logic_is_kleenes() {
    closed(
        r"false 1 \div 0 = 1 \land false
          true 1 \div 0 = 1 \lor true
          undefined \lnot 1 \div 0 = 1
          undefined 1 \div 0 = 1 \iff true
          false i = 1 \land false
          unknown i = 1 \land true
          true \exists n : 0 \upto 1 @ 1 \div n = 1
          undefined \exists n : 0 \upto 1 @ 1 \div n = 2
          undefined \forall n : 0 \upto 1 @ 1 \div n = 1
          false \forall n : 0 \upto 1 @ 1 \div n = 2
          undefined \exists n : \nat @ n = 1 \div 0
          false \exists n : \nat @ n = 1 \div 0 \land n < 0
          true \{ n : 0 \upto 1 @ 1 \div n \} = \{ 1 \}
          undefined 1 \in \nat \cup \{ 1 \div 0 \}
          undefined (\mu n : 1 \upto 2) = 1
          undefined \{ 1 \mapsto 2, 1 \mapsto 3 \}~1 = 2
          undefined \{ 2 \mapsto 2 \} \cat \langle 1 \rangle = \langle \rangle
          undefined shipped~(-1) = none",
    );
}

#[test]
fn infinite_sets_are_not_listed() {
    closed(
        r"true min (\nat \setminus \{ 0, 1, 3 \}) = 2
          true min \{ n : \nat | n * n \geq 50 \} = 8
          true min \{ n : \nat_1 | n \mod 4 = 0 \land n \mod 6 = 0 \} = 12
          true max \{ d : \nat_1 | 12 \mod d = 0 \land -18 \mod d = 0 \} = 6
          true max \{ d : \nat_1 | 0 \mod d = 0 \land 5 \mod d = 0 \} = 5
          undefined min \{ n : \nat | n < 0 \} = 0
          undefined min (\nat \setminus \{ 1 \div 0 \}) = 0",
    );
    closed(
        r"true \langle 1, 2 \rangle \in \iseq \nat \land \{ 1 \mapsto \{ 2 \} \} \in \nat \pinj \finset \nat
          false \{ 1 \mapsto 2 \} \in \nat \fun \nat
          true ((\lambda n : \nat @ n + 1) \oplus \{ 3 \mapsto 0 \})~4 = 5
          true ((\lambda n : \nat @ 2 * n) \inv)~8 = 4
          undefined ((\lambda n : \nat @ 2 * n) \inv)~7 = 4
          true shipped~3 \in \ran shipped \land (shipped \inv)~(shipped~3) = 3
          true \nat \dres \{ -1 \mapsto 1, 1 \mapsto 1 \} = \{ 1 \mapsto 1 \}
          true \nat \cap \{ n : \num | n < 2 \} = \{ 0, 1 \}
          true \nat_1 \subset \nat \land \nat \neq \num \land \nat \setminus \{ 0 \} \neq \nat
          true (5, 5) \in \{ 1 \mapsto 2 \} \star
          true 3 \in \{ 1 \mapsto \nat \}~1
          true \# \{ \nat, \{ n : \num | n > -1 \} \} = 1
          true (\lambda n : \nat @ n \upto n + 9) \in \nat \fun \power \nat
          false (\lambda n : \nat @ n - 1) \in \nat \fun \nat
          undefined \# \nat = 0
          true \# (1 \upto 1000000000000) = 1000000000000
          unknown \# (\power (1 \upto 100)) > 0
          unknown \forall n : \nat @ n * n \geq n",
    );
}

#[test]
fn binders_find_their_values() {
    closed(
        r"true \# Point = 6 \land (\forall p : Point @ p.y > 0)
          true \{ n : \nat | \forall m : \nat | m = n + 1 @ m = 10 \} = \{ 9 \}
          true \exists_1 Point @ x + y = 5
          true \{ a, b : \nat | 2 * a + b = 4 @ a \} = 0 \upto 2
          true \# (1 \upto 3 \bij 1 \upto 3) = 6 \land \# (LIGHT \pfun LIGHT) = 64
          true \# \{ q : \seq LIGHT | \# q \leq 2 \} = 13
          true \# \{ a, b : \seq \nat | a \cat b = \langle 1, 2, 3 \rangle \} = 4
          true \exists n : \nat @ n > 1000 \land n \mod 7 = 0
          false \forall a, b : \num @ a + b > a
          true \exists h : \nat \fun \nat @ h~3 = 1
          true \exists l : LIST @ l \in \ran cons
          true \exists o : ORDER @ o \neq none",
    );
}

#[test]
fn recursion_runs_in_full() {
    let definitions = r"\begin{axdef}
          fib, total : \nat \fun \nat \\
          length : LIST \fun \nat
        \where
          fib~0 = 0 \\ fib~1 = 1 \\
          \forall n : \nat | n > 1 @ fib~n = fib~(n - 1) + fib~(n - 2) \\
          total~0 = 0 \\
          \forall n : \nat_1 @ total~n = n + total~(n - 1) \\
          length~nil = 0 \\
          \forall n : \nat; l : LIST @ length~(cons~(n, l)) = 1 + length~l
        \end{axdef}";
    check(
        &World::with(definitions),
        &Assignment::new(),
        r"true fib~100 = 354224848179261915075
          true total~5000 = 12502500
          true length~(cons~(1, cons~(2, nil))) = 2
          true \exists l : LIST @ length~l = 2
          true (6, 8) \in fib
          undefined fib~(-1) = 0",
    );
}

#[test]
fn a_given_set_is_known_only_by_its_carrier() {
    let (world, ann) = (World::new(), Value::element("ann"));
    let mut values = world.assignment([("who", ann.clone()), ("names", Value::set([ann]))]);
    check(
        &world,
        &values,
        r"true who \in NAME \land names \subseteq NAME \land (\exists n : NAME @ n \in names)
          unknown names = NAME
          unknown \exists n : NAME @ n \neq who
          unknown \# NAME = 1
          unknown \forall n : NAME @ n \in names
          unknown \exists n : NAME @ (\exists m : NAME @ m \neq who) \land n \neq who
          true \forall n : NAME @ n = who \lor n \notin names
          false \forall n : NAME @ n \neq who",
    );
    values.insert(Var::carrier(&"NAME".into()), Value::set(["ann", "bob"].map(Value::element)));
    check(
        &world,
        &values,
        r"false names = NAME
          true \exists_1 n : NAME @ n \neq who
          true \# NAME = 2",
    );
}

#[test]
fn total_functions_have_a_default() {
    let total = |points: &[(i64, i64)]| {
        let points = Set::from_pairs(points.iter().map(|&(key, value)| (key.into(), value.into())));
        Value::total(Term::op(Op::Nat, [], Type::set(Type::Int)), points, 0.into())
    };
    let world = World::new();
    let values = world.assignment([("f", total(&[(1, 5)])), ("g", total(&[(1, 5), (2, 7), (3, 0)]))]);
    check(
        &world,
        &values,
        r"true f~1 = 5 \land f~9 = 0 \land \dom f = \nat \land (9, 0) \in f
          true \forall n : \dom g | n < 9 @ g~n < 8
          true \forall n : \nat @ f~n \leq g~n
          false \forall n : \nat @ f~n = g~n
          false \forall n : \nat @ g~n > 0 \lor n \in \{ 0, 3 \}
          undefined \forall n : \num @ f~n < 9
          true \exists n : \num @ n \notin \nat \cup \{ -1 \}
          true (\lambda n : \nat @ \IF n = 2 \THEN 7 \ELSE f~n) = g
          false (\lambda n : \nat_1 @ f~n) = f
          true (\lambda n : \num @ \IF n \in \nat \THEN 1 \ELSE 2)~(-5) = 2
          true \exists h : \nat \fun \nat | h~2 = 7 \land (\forall n : \nat \setminus \{ 2 \} @ h~n = f~n) @ h = g
          true \exists h : \nat \fun \nat | (\forall n : \nat @ h~n = g~n + 1) @ h~2 = 8 \land h~99 = 1
          unknown \forall h : \nat \fun \nat | (\forall n : \nat_1 @ h~n = f~n) @ h = f
          undefined f~(-1) = 0
          true g = f \oplus \{ 2 \mapsto 7 \} \land f = g \oplus \{ 2 \mapsto 0 \} \land f \neq g
          true f = (\lambda n : \nat @ 0) \oplus \{ 1 \mapsto 5 \}
          true f \in \nat \fun \nat \land f \notin \nat \fun \nat_1 \land f \notin \num \fun \nat
          true (1 \upto 2) \dres f = \langle 5, 0 \rangle \land g \limg 1 \upto 3 \rimg = \{ 0, 5, 7 \}",
    );
}
