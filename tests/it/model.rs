//! Finding the operations, and reading axioms as definitions.

use zoracle::Model;
use zoracle::model::ModelOptions;
use zoracle_solver::eval::truth;
use zoracle_solver::simplify::assumed;
use zoracle_solver::{Assignment, Truth};

use crate::common::corpus;

fn load(paragraphs: &str, options: &ModelOptions) -> zoracle::Result<Model> {
    Model::from_text(&paragraphs.replace("<zed", r"\begin{zed}").replace("zed>", r"\end{zed}"), options)
}

#[track_caller]
fn finds(paragraphs: &str, summary: &str) {
    let text = format!("<zed {} zed>", paragraphs.trim().replace('\n', r" \also "));
    assert_eq!(load(&text, &ModelOptions::default()).unwrap().summary(), summary);
}

fn axdef(declarations: &str, axioms: &str) -> String {
    format!(
        r"<zed [X] \also B ::= yes | no zed> \begin{{axdef}} {declarations} \where {axioms} \end{{axdef}}"
    )
}

/// The axioms leave no constant loose, and the evaluator alone finds `fact` true.
#[track_caller]
fn defines(declarations: &str, axioms: &str, fact: &str) {
    let model = load(&axdef(declarations, axioms), &ModelOptions::default()).unwrap();
    assert!(model.theory.loose().is_empty(), "{axioms} leaves a constant loose");
    let fact = model.theory.expand(&zoracle_grammar::load_term(model.spec(), &[], fact).unwrap());
    assert_eq!(truth(&model.theory, &fact, &Assignment::new()), Truth::True, "{axioms}");
}

#[track_caller]
fn contradicts(declarations: &str, axioms: &str, named: &[&str]) {
    let error = load(&axdef(declarations, axioms), &ModelOptions::default()).unwrap_err().to_string();
    assert!(error.contains("contradictory") && named.iter().all(|text| error.contains(text)), "{error}");
}

#[test]
fn parts_of_operations_are_not_operations() {
    let model = Model::load(corpus("examples/bank.tex").as_ref(), &ModelOptions::default()).unwrap();
    assert_eq!(model.summary(), "state: Bank; initialisation: none; operations: Transfer");
    assert_eq!(model.operations[0].context.len(), 5, "`amount? : ℕ` is missing from one branch");
}

#[test]
fn an_initialisation_has_one_copy_of_the_state() {
    finds(
        r"S \defs [n : \nat]
          SInit \defs [S | n = 0]
          Initiate \defs [\Delta S | n' = 1]",
        "state: S; initialisation: SInit; operations: Initiate",
    );
}

#[test]
fn independent_states_start_together() {
    finds(
        r"A \defs [a : \nat]
          B \defs [b : \nat]
          InitA \defs [A' | a' = 0]
          InitB \defs [B | b = 0]
          IncA \defs [\Delta A | a' = a + 1]
          IncB \defs [B; B' | b' = b + 1]",
        "state: A, B; initialisation: InitA ∧ InitB; operations: IncA, IncB",
    );
}

#[test]
fn a_named_precondition_does_not_hide_its_operation() {
    finds(
        r"S \defs [n : \nat]
          Take \defs [\Delta S; k? : \nat | n' = n - k?]
          CanTake \defs \pre Take",
        "state: S; initialisation: none; operations: Take, CanTake",
    );
}

#[test]
fn a_misspelt_operation_gets_a_suggestion() {
    let options = ModelOptions { operations: vec!["transfr".into()], ..ModelOptions::default() };
    let error = Model::load(corpus("examples/bank.tex").as_ref(), &options).unwrap_err();
    assert_eq!(error.to_string(), "the spec has no schema named `transfr`; did you mean `Transfer`?");
}

#[test]
fn equations_define_constants_and_functions() {
    defines(r"a, b : \nat", r"b = a + 1 \\ a = 20", "b = 21");
    defines(r"f : \nat \fun \nat", r"\forall n : \nat @ f~n = n * n", "f~1000 = 1000000");
    defines(r"f : \nat \fun \nat", r"f~0 = 1 \\ \forall n : \nat @ f(n + 1) = 2 * f~n", "f~10 = 1024");
    defines(
        r"f : \nat \fun \nat",
        r"f = (\lambda n : \nat @ \IF n = 0 \THEN 0 \ELSE n + f(n - 1))",
        "f~4 = 10",
    );
    defines(r"f : B \fun \nat", r"f~yes = 3 \\ f~no = 4", "f~no = 4");
    defines(r"f : \num \fun \num \fun \num", r"\forall a, b : \num @ f~a~b = a - b", "f~5~3 = 2");
    defines(
        r"f : \num \fun \nat",
        r"\forall n : \num @ (n \geq 0 \implies f~n = n) \land (n < 0 \implies f~n = -n)",
        "f(-3) = 3",
    );
    defines(
        r"f : \num \pfun \num",
        r"\dom f = 1 \upto 9 \\ \forall n : 1 \upto 9 @ f~n = n + 1",
        r"\# f = 9",
    );
}

#[test]
fn recursion_takes_collections_apart() {
    defines(
        r"sum : \seq \num \fun \num",
        r"sum \langle \rangle = 0 \\ \forall x : \num; s : \seq \num @ sum(\langle x \rangle \cat s) = x + sum~s",
        r"sum \langle 1, 2, 2 \rangle = 5",
    );
    defines(
        r"sum : \finset \num \fun \num",
        r"sum~\emptyset = 0 \\ \forall x : \num; s : \finset \num | x \notin s @ sum(s \cup \{x\}) = x + sum~s",
        r"sum(1 \upto 20) = 210",
    );
    defines(
        r"sum : (\nat \ffun \num) \fun \num",
        r"sum~\emptyset = 0 \\ \forall f : \nat \ffun \num @ \forall k : \dom f @ sum~f = f~k + sum(\{k\} \ndres f)",
        r"sum \{1 \mapsto 5, 2 \mapsto 5\} = 10",
    );
    defines(
        r"even, odd : \nat \fun B",
        r"\forall n : \nat @ even~n = \IF n = 0 \THEN yes \ELSE odd(n - 1) \\
          \forall n : \nat @ odd~n = \IF n = 0 \THEN no \ELSE even(n - 1)",
        "odd~7 = yes",
    );
}

#[test]
fn equivalences_define_relations_and_functions() {
    defines(
        r"even : \power \num",
        r"\forall n : \num @ n \in even \iff n \mod 2 = 0",
        r"10 \in even \land 7 \notin even",
    );
    defines(
        r"big : \nat \fun B",
        r"\forall n : \nat @ big~n = yes \iff n > 9",
        r"big~10 = yes \land big~9 = no",
    );
    defines(
        r"most : \num \cross \num \fun \num",
        r"\forall a, b : \num @ most(a, b) \in \{a, b\} \land most(a, b) \geq a \land most(a, b) \geq b",
        "most(3, 8) = 8",
    );
}

#[test]
fn what_equations_leave_open_stays_loose() {
    let text = axdef(r"f : \nat \fun \nat", r"\forall n : \nat_1 @ f~n = n - 1");
    let model = load(&text, &ModelOptions::default()).unwrap();
    assert_eq!(model.theory.loose()[0].var.name, "f_elsewhere");
}

#[test]
fn contradictory_axioms_are_named() {
    contradicts(r"cap : \nat", r"cap > 9 \\ cap < 4", &["cap > 9", "cap < 4"]);
    contradicts(r"cap : \nat", r"cap = 9 \\ cap < 4", &["cap = 9", "cap < 4"]);
    contradicts(r"f : \nat \fun \nat", r"\forall n : \nat @ f~n = n - 1", &["n - 1"]);
    contradicts(r"f : \nat \fun \nat", r"\forall n : \nat @ f~n = n \\ f~3 = 4", &["4"]);
    contradicts(r"c : \power \nat", r"\forall f : \nat \ffun \nat @ c = \dom f", &["dom f"]);
}

#[test]
fn a_set_value_must_fit_the_axioms() {
    let with = |value: &str| {
        let options =
            ModelOptions { constants: vec![("cap".into(), value.into())], ..ModelOptions::default() };
        load(&axdef(r"cap : \nat", "cap > 9"), &options)
    };
    assert!(with("10").unwrap().theory.loose().is_empty());
    assert!(with("9").unwrap_err().to_string().contains("cap = 9 (from --set)"));
    assert!(with("many").unwrap_err().to_string().starts_with("--set cap=many: "));
}

#[test]
fn a_precondition_simplifies_to_the_before_state() {
    let model = Model::load(corpus("traps/dead-op.tex").as_ref(), &ModelOptions::default()).unwrap();
    let precondition = assumed(&model.theory, &model.operation("Fill").unwrap().precondition());
    assert_eq!(
        precondition.display(model.spec()).to_string(),
        "level ∈ ℕ ∧ level ≤ 5 ∧ level + 1 ∈ ℕ ∧ level + 1 ≤ 5"
    );
}

#[test]
fn the_library_needs_little_of_its_caller_s_stack() {
    let chain: String = (0..300).map(|n| format!(r"S{} \defs [S{n} | x? \neq {n}] \also ", n + 1)).collect();
    let sum = vec!["x?"; 190].join(" + ");
    let spec = format!(r"<zed {chain} S0 \defs [x?, y! : \nat | y! = {sum}] zed>");
    let test = move || {
        let model = load(&spec, &ModelOptions::default()).unwrap();
        let rows = [r#"{"x?":1000,"y!":190000}"#];
        assert!(zoracle::check(&model, rows).unwrap()[0].passed());
        assert!(zoracle::trace(&model, rows).unwrap()[0].passed());
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(test).unwrap().join().unwrap();
}
