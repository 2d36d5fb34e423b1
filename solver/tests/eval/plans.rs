//! Solving predicates for some of their variables.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use itertools::Itertools;
use zoracle_solver::eval::{Coverage, Program};

use crate::World;

/// The solutions for the variable `wanted`, with `hidden` unknown too, are the elements of `expected`.
fn check(predicate: &str, wanted: &str, hidden: &[&str], expected: &str) {
    let world = World::new();
    let program = Program::new(&world.theory, &world.vars);
    let (mut frame, mut found, slot) = (program.frame(), Vec::new(), world.slot(wanted));
    let hidden: Vec<usize> = hidden.iter().map(|name| world.slot(name)).collect();
    let coverage = program.plan(&world.term(predicate), &[slot], &hidden).solve(&mut frame, |frame| {
        found.extend(frame.get(slot).cloned());
        ControlFlow::Continue(())
    });
    let expected = program.expression(&world.term(expected)).value(&mut frame).unwrap();
    let expected: BTreeSet<_> = expected.as_set().unwrap().iter().collect();
    found.sort();
    assert_eq!((coverage, found), (Coverage::Complete, expected.into_iter().collect()), "{predicate}");
    assert_eq!(frame.get(slot), None);
}

#[test]
fn every_solution_comes_once() {
    check(r"j + 3 = 2 * i \land j = 7", "i", &["j"], r"\{ 5 \}");
    check(r"i = 1 \lor i = 2 \lor i \in 1 \upto 3", "i", &[], r"1 \upto 3");
    check(r"i \in \nat \land j \in \nat \land i + j = 2", "i", &["j"], r"0 \upto 2");
    check(r"(light = red \iff 1 < 2)", "light", &[], r"\{ red \}");
    check(r"(1 < 2 \implies i = 4) \land (2 < 1 \implies i = 5)", "i", &[], r"\{ 4 \}");
    check(
        r"\dom f = \{ 1, 2 \} \land f~1 = 7 \land (\forall n : \dom f @ n \neq 1 \implies f~n = n)",
        "f",
        &[],
        r"\{ \langle 7, 2 \rangle \}",
    );
    check(
        r"f \in \iseq \nat \land \ran f = \{ 4, 5 \}",
        "f",
        &[],
        r"\{ \langle 4, 5 \rangle, \langle 5, 4 \rangle \}",
    );
    check(
        r"f \in \seq \nat \land items~f = \lbag 4, 5, 4 \rbag \land f~1 = 4",
        "f",
        &[],
        r"\{ \langle 4, 4, 5 \rangle, \langle 4, 5, 4 \rangle \}",
    );
    check(
        r"f \in \num \pfun \{ 7 \} \land \dom f \subseteq \{ 1 \}",
        "f",
        &[],
        r"\{ \emptyset, \langle 7 \rangle \}",
    );
    check(r"shipped~i = shipped~4", "i", &[], r"\{ 4 \}");
    check(r"point \in Point \land point.x = 2", "point", &[], r"\{ Point | y = 3 \land x = 2 \}");
    check(
        r"\{ 1 \mapsto 5, 2 \mapsto 6 \} = \{ 1 \mapsto 5 \} \oplus \{ 2 \mapsto i \}",
        "i",
        &[],
        r"\{ 6 \}",
    );
    check(r"\langle i \rangle \cat f = \langle 7, 8 \rangle", "f", &["i"], r"\{ \langle 8 \rangle \}");
    check(r"s \cup \{ 1 \} = \{ 1, 2 \}", "s", &[], r"\{ \{ 2 \}, \{ 1, 2 \} \}");
    check(r"\exists n : 1 \upto 2 @ order = shipped~n", "order", &[], r"\{ shipped~1, shipped~2 \}");
}

/// Each set is too large for its subsets to be tried. A line has the unknown, its value and the predicate.
#[test]
fn a_value_that_no_equation_gives_is_found_without_a_search() {
    let cases = r"s; 1 \upto 40; \langle 1 \upto 30, 31 \upto 40 \rangle \partition s
        s; 31 \upto 40; \langle 1 \upto 30, s \rangle \partition 1 \upto 40
        s; 21 \upto 40; s \cup (1 \upto 20) = 1 \upto 40 \land \disjoint \langle s, 1 \upto 20 \rangle
        s; 2 \upto 40; s \cup \{ 1 \} = 1 \upto 40 \land 1 \notin s
        s; 1 \upto 30; s \in \power (1 \upto 40) \land (1 \upto 40) \setminus s = 31 \upto 40
        s; 5 \upto 40; s \subseteq 1 \upto 40 \land (\forall n : 1 \upto 40 @ n \in s \iff n > 4)
        s; 1 \upto 40; s \in \power \nat \land (\forall n : \nat @ n \in s \iff 0 < n \leq 40)
        f; \id (1 \upto 40); f \in \nat \rel \nat \land (\forall m, n : \nat @ (m, n) \in f \iff 0 < m = n \leq 40)
        f; \id (1 \upto 40); f \inv = \id (1 \upto 40)
        f; \id (1 \upto 40); \dom f = 1 \upto 40 \land f~1 = 1 \land (2 \upto 40) \dres f = \id (2 \upto 40)
        f; \id (1 \upto 40); f \in \nat \pfun \nat \land \{ 1, 2 \} \ndres f = \id (3 \upto 40) \land f~1 = 1 \land f~2 = f~1 + 1
        f; \id (2 \upto 40); f \in \nat \pfun \nat \land \{ 1 \} \ndres f = \{ 1 \} \ndres \id (1 \upto 40) \land 1 \notin \dom f
        f; \lbag 1, 2, 2 \rbag; f \in \bag \nat \land \{ 2 \} \ndres f = \lbag 1 \rbag \land f \bcount 2 = 2
        i; 2; \langle 5, 6, 7 \rangle~i + 1 = 7
        f; \lbag 1, 1 \rbag; f \in \bag \nat \land f \subbageq \lbag 1, 1, 2 \rbag \land \ran f = \{ 2 \} \land \# f = 1 \land 2 \notin \dom f
        f; \lbag 1 \rbag; f \uplus \lbag 2 \rbag = \lbag 1, 2 \rbag
        f; \langle 1, 2 \rangle; f \in \seq \nat \land head~f = 1 \land tail~f = \langle 2 \rangle
        f; \langle 1, 2 \rangle; f \in \seq \nat \land last~f = 2 \land front~f = \langle 1 \rangle
        f; \id (1 \upto 40); f \in \seq \nat \land \ran f = 1 \upto 40 \land (\forall n : 2 \upto \# f @ f (n - 1) < f~n)
        f; rev (\id (1 \upto 40)); f \in \seq \nat \land items~f = (1 \upto 40) \cross \{ 1 \} \land (\forall m, n : \dom f @ m < n \implies f~m \geq f~n)";
    for [unknown, value, predicate] in
        cases.lines().filter_map(|line| line.trim().splitn(3, "; ").collect_array())
    {
        check(predicate, unknown, &[], &format!(r"\{{ {value} \}}"));
    }
    let total = r"g = \nat \cross \{ 0 \} \land f \in \nat \fun \nat \land f~1 = 7 \land i = f~1 + f~2";
    check(&format!(r"{total} \land (\forall n : \nat | n \neq 1 @ f~n = g~n)"), "i", &["f", "g"], r"\{ 7 \}");
    check(&format!(r"{total} \land \{{ 1 \}} \ndres f = \{{ 1 \}} \ndres g"), "i", &["f", "g"], r"\{ 7 \}");
}

#[test]
fn guesses_are_not_passed_off_as_everything() {
    let world = World::new();
    let program = Program::new(&world.theory, &world.vars);
    let mut count = 0;
    let coverage =
        program.plan(&world.term("i > 5"), &[world.slot("i")], &[]).solve(&mut program.frame(), |_| {
            count += 1;
            ControlFlow::Continue(())
        });
    assert!(count > 1 && matches!(coverage, Coverage::Partial(_)));
}
