//! `zoracle domains`, and the splitting behind it.

use itertools::Itertools;
use zoracle::Model;
use zoracle::domains::{self, Classifier, Domains, Extent, SplitOptions, Status};
use zoracle::model::ModelOptions;
use zoracle_solver::eval::{Program, truth};
use zoracle_solver::{Assignment, Truth, Value};

use crate::common::{Scratch, corpus};

fn load(file: &str, operation: &str) -> Model {
    let options = ModelOptions { operations: vec![operation.into()], ..ModelOptions::default() };
    Model::load(corpus(file).as_ref(), &options).unwrap()
}

/// An operation over three small integers.
fn small(predicate: &str) -> Model {
    let text = format!(r"\begin{{schema}}{{Op}} a?, b?, c! : -1 \upto 2 \where {predicate} \end{{schema}}");
    Model::from_text(&text, &ModelOptions::default()).unwrap()
}

fn split(model: &Model) -> Domains {
    domains::split(model, &model.operations[0], &SplitOptions::default())
}

fn feasible(domains: &Domains) -> Vec<&str> {
    assert!(
        !domains.list.iter().any(|domain| matches!(domain.status, Status::Unknown(_))),
        "{:#?}",
        domains.list
    );
    domains.feasible().map(|(_, domain)| domain.name.as_str()).collect()
}

fn classify(model: &Model, domains: &Domains, values: &Assignment) -> String {
    let program = Program::new(&model.theory, &values.keys().cloned().collect_vec());
    let mut frame = program.frame();
    values.values().enumerate().for_each(|(slot, value)| frame.set(slot, value.clone()));
    let path = Classifier::new(model, &model.operations[0], &domains.cases, &program).path(&mut frame);
    domains.cases.name(&path.unwrap())
}

#[test]
fn the_examples_and_traps_have_their_numbers_of_domains() {
    for (file, operation, count) in [
        ("examples/bank.tex", "Transfer", 3),
        ("examples/blanks.tex", "Squeeze", 2),
        ("examples/chrono.tex", "Tick", 2),
        ("examples/comments.tex", "Read", 10),
        ("examples/container.tex", "Factorial", 4),
        ("examples/container.tex", "Remove", 7),
        ("examples/grocer.tex", "Price", 4),
        ("examples/max.tex", "Larger", 3),
        ("examples/triangle.tex", "Classify", 5),
        ("examples/vending.tex", "GetDrink", 5),
        ("traps/dead-op.tex", "Fill", 1),
        ("traps/dead-op.tex", "Spill", 0),
        ("traps/delta-xi.tex", "Get", 1),
        ("traps/dialect-precedence.tex", "Mix", 1),
        ("traps/duplicates.tex", "Band", 3),
        ("traps/infinite-domain.tex", "Area", 1),
        ("traps/many-implications.tex", "Form", 2),
        ("traps/undefined.tex", "Either", 2),
    ] {
        let model = load(file, operation);
        let domains = split(&model);
        assert_eq!(feasible(&domains).len(), count, "{operation}: {:?}", feasible(&domains));
        for (_, domain) in domains.feasible() {
            let Status::Feasible(witness) = &domain.status else { unreachable!() };
            assert_eq!(classify(&model, &domains, witness), domain.name);
        }
    }
}

#[test]
fn every_allowed_row_lies_in_just_the_domain_that_names_it() {
    for (predicate, count) in [
        (r"a? = 1 \lor b? = 1 \lor c! = 1", 7),
        (r"a? > 0 \implies c! = b?", 2),
        (r"2 \div a? = 1 \implies c! = b?", 3),
        (r"2 \div a? = 1 \lor b? = 0", 3),
        (r"a? > 0 \iff c! = b?", 2),
        (r"\lnot (a? > 0 \iff c! = b?)", 2),
        (r"\lnot (a? = 1 \land b? = 1)", 3),
        (r"\lnot (a? = 1 \implies b? = 1 \land c! = 1)", 3),
        (r"(a? = 1 \lor b? = 1) \implies c! = 0", 4),
        (r"(a? = 1 \lor b? = 1) \land (b? = 1 \lor c! = 1)", 5),
        (r"c! = \IF a? > 0 \THEN (\IF b? > 0 \THEN 1 \ELSE 2) \ELSE 0", 3),
        (r"c! = (\IF a? > 0 \THEN 1 \ELSE 0) + (\IF b? > 0 \THEN 1 \ELSE 0)", 4),
        (r"\exists m : \num @ m = a? + 1 \land (m > 1 \land c! = 0 \lor m \leq 1 \land c! = 1)", 2),
        (r"\exists m : a? \upto b? @ m < 0 \lor m > 1", 3),
        (r"\exists m : a? \upto b? @ c! = \IF m > 0 \THEN 1 \ELSE 0", 2),
        (r"\forall m : a? \upto b? @ m < 0 \lor m > 1", 1),
        (r"\{ m : 0 \upto 1 @ \IF 2 \div a? > 0 \THEN m \ELSE 2 \} \subseteq -1 \upto c!", 3),
    ] {
        let model = small(predicate);
        let (operation, domains) = (&model.operations[0], split(&model));
        assert_eq!(feasible(&domains).len(), count, "{predicate}: {:?}", feasible(&domains));
        for values in (0..3).map(|_| (-1..=2).map(Value::Int)).multi_cartesian_product() {
            let values: Assignment = operation.vars().into_iter().zip(values).collect();
            let holds = |term| truth(&model.theory, term, &values) == Truth::True;
            let homes = domains.feasible().filter(|(_, domain)| domain.literals.iter().all(holds));
            let named = holds(&operation.body).then(|| classify(&model, &domains, &values));
            assert_eq!(
                homes.map(|(_, domain)| domain.name.clone()).collect_vec(),
                Vec::from_iter(named),
                "{predicate}: {values:?}"
            );
        }
    }
}

#[test]
fn the_table_gives_conditions_results_and_reasons() {
    let table = |file| Scratch::new().run(&["domains", &corpus(file), "--format", "csv"]).exits(0).stdout;
    let tables =
        ["examples/bank.tex", "examples/max.tex", "examples/grocer.tex", "examples/chrono.tex"].map(table);
    insta::assert_snapshot!(tables.concat());
}

#[test]
fn the_parts_of_a_constructed_value_get_names() {
    let ran = Scratch::new().run(&["domains", &corpus("examples/container.tex"), "--format", "csv"]);
    ran.exits(0).says("c? = cons(c₁, c₂) ∧ c₂ = cons(c₃, c₄) ∧ x? = c₃");
}

#[test]
fn an_operation_that_can_never_run_is_a_finding() {
    let ran = Scratch::new().run(&["domains", &corpus("traps/dead-op.tex"), "--format", "json"]);
    ran.exits(1).says("Spill can never run").says("level' ≤ 5 (line 6)").says("level + 1 ≤ 5");
}

#[test]
fn an_invariant_is_not_split() {
    let text = r"\begin{zed} S \defs [a, b : \nat | a = 0 \lor b = 0] \also
        Up \defs [\Delta S | a' = a + 1 \land b' = b] \also Stay \defs [\Xi S] \also
        Op \defs (Up \semi Up) \lor Stay \end{zed}";
    let model = Model::from_text(text, &ModelOptions::default()).unwrap();
    assert_eq!(feasible(&split(&model)), ["Up", "Stay"]);
}

#[test]
fn cases_that_multiply_are_covered_in_pairs() {
    let names = (b'a'..=b'p').map(|letter| format!("{}?", letter as char)).collect_vec();
    let lines = names.iter().map(|name| format!(r"({name} < 0 \lor {name} > 9)")).join(r" \land ");
    let text = format!(r"\begin{{schema}}{{Op}} {} : \num \where {lines} \end{{schema}}", names.join(", "));
    let model = Model::from_text(&text, &ModelOptions::default()).unwrap();
    let domains = domains::split(
        &model,
        &model.operations[0],
        &SplitOptions { max_domains: 20, ..SplitOptions::default() },
    );
    let found = feasible(&domains);
    assert!(domains.extent == Extent::Pairs && found.len() < 20, "{found:#?}");
    for (x, y) in names.iter().tuple_combinations() {
        for (p, q) in ["< 0", "> 9"].into_iter().cartesian_product(["< 0", "> 9"]) {
            assert!(
                found
                    .iter()
                    .any(|name| name.contains(&format!("{x} {p}")) && name.contains(&format!("{y} {q}")))
            );
        }
    }
}

#[test]
fn a_spec_without_operations_cannot_be_split() {
    let scratch = Scratch::new();
    scratch.write("s.tex", r"\begin{zed} S \defs [a : \nat] \end{zed}");
    scratch.run(&["domains", "s.tex"]).exits(2).says("has no operations");
    scratch.run(&["domains", "s.tex", "--op", "S"]).exits(0).says("1 feasible");
}

#[test]
fn what_the_allowance_does_not_reach_is_unknown() {
    let mut model = small(r"a? = 1 \lor b? = 1");
    model.effort = 0;
    let is_put_off =
        |status: &Status| matches!(status, Status::Unknown(reason) if reason.contains("--effort"));
    assert!(split(&model).list.first().is_some_and(|domain| is_put_off(&domain.status)));
}

#[test]
fn an_infeasible_case_stands_for_those_inside_it() {
    let model = small(r"(a? + b? > 4 \land (c! = 0 \lor c! = 1)) \lor a? = 0 \lor a? = 1");
    let options = SplitOptions { max_domains: 1, ..SplitOptions::default() };
    let domains = domains::split(&model, &model.operations[0], &options);
    assert_eq!(domains.list.len(), feasible(&domains).len() + 1, "{:#?}", domains.list);
}

#[test]
fn an_axiom_that_equates_a_constant_with_something_for_every_function_is_refuted() {
    let scratch = Scratch::new();
    scratch.write(
        "s.tex",
        r"\begin{zed} [SITE] \also Mode ::= idle | sending \end{zed}
        \begin{axdef} sites : \finset_1 SITE; most : \nat \where \forall a : sites @ \exists b : sites @ a \neq b \end{axdef}
        \begin{zed}
          Parcel \defs [origin, target : sites; weight : 0 \upto most | origin \neq target] \also
          Depot \defs [next : Parcel; held : \power Parcel; mode : Mode | mode = sending \implies next \in held]
        \end{zed}
        \begin{axdef} outgoing : \power Parcel \where
          \forall depots : sites \pinj Depot @ outgoing = \{ p : Parcel | p.origin \in \dom depots \} \end{axdef}
        \begin{schema}{Op} n? : \nat \end{schema}",
    );
    scratch.run(&["domains", "s.tex"]).exits(2).says("the axioms are contradictory").says("(line 8)");
}
