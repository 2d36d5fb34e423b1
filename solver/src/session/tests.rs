//! Sessions on small schemas, from their text to their answers.

use zoracle_grammar::core::{Term, Var};
use zoracle_grammar::{load_term, load_text};

use crate::axioms::resolve;
use crate::{Assignment, Outcome, Session, Settings, Theory, Truth, eval};

const PRELUDE: &str = r"
\begin{zed}
  [A, B] \also Colour ::= red | green | blue \also Tree ::= leaf | node \ldata Tree \cross \nat \cross Tree \rdata \also
  Maybe ::= none | some \ldata 1 \upto 3 \rdata \also Item \defs [key : A; size : \nat; tags : \seq Colour | size > 0]
\end{zed}
\begin{axdef} fact : \nat \fun \nat \where \forall n : \nat @ fact~n = \IF n = 0 \THEN 1 \ELSE n * fact(n - 1) \end{axdef}
\begin{axdef} root, guest : A \end{axdef}
\begin{gendef}[X] any : X \end{gendef}
";

/// A schema over the prelude, whose declarations are the background.
struct Subject {
    theory: Theory,
    vars: Vec<Var>,
    session: Session,
}

impl Subject {
    fn new(declarations: &str) -> Subject {
        let text = format!(r"{PRELUDE} \begin{{schema}}{{S}} {declarations} \end{{schema}}");
        let spec = load_text("test.tex", &text).unwrap_or_else(|errors| panic!("{errors}"));
        let theory = resolve(spec, &Settings::default()).ok().unwrap();
        let schema = &theory.spec().schemas["S"];
        let vars: Vec<Var> = schema.components.iter().map(|component| component.var.clone()).collect();
        let session = Session::new(&theory, &vars, &[theory.expand(&schema.predicate)], &Settings::default());
        Subject { theory, vars, session }
    }

    fn terms(&self, texts: &[&str]) -> Vec<Term> {
        let read = |text: &&str| {
            load_term(self.theory.spec(), &self.vars, text).unwrap_or_else(|errors| panic!("{errors}"))
        };
        texts.iter().map(|text| self.theory.expand(&read(text))).collect()
    }

    fn decide(&mut self, literals: &[&str]) -> Outcome {
        self.session.decide(&self.terms(literals))
    }

    #[track_caller]
    fn witness(&mut self, literals: &[&str], wishes: &[&str]) -> Assignment {
        match self.session.witness(&self.terms(literals), &self.terms(wishes)) {
            Outcome::Witness(values) => values,
            other => panic!("{literals:?}: {other:?}"),
        }
    }

    fn holds(&self, predicate: &str, values: &Assignment) -> bool {
        eval::truth(&self.theory, &self.terms(&[predicate])[0], values) == Truth::True
    }
}

/// Each case is `declarations ‖ predicate`.
fn check(cases: &[&str], expected: fn(&Outcome) -> bool) {
    let failure = |case: &&str| {
        let (declarations, predicate) = case.split_once('‖').unwrap();
        let outcome = Subject::new(declarations).decide(&[predicate]);
        (!expected(&outcome)).then(|| format!("{case}\n    {outcome:?}"))
    };
    let failures: Vec<String> = cases.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn have_witnesses(cases: &[&str]) {
    check(cases, |outcome| matches!(outcome, Outcome::Witness(_)));
}

#[test]
fn numbers_and_free_types_have_witnesses() {
    have_witnesses(&[
        r"x, y : \num ‖ x \div y = -4 \land x \mod y = -1 \land x = 7",
        r"x, y : \nat ‖ x * y = 391 \land 1 < x < y",
        r"x : \nat ‖ x > 9223372036854775807",
        r"x : \num ‖ \lnot holds(7 \div x = 7 \div x)",
        r"m : Maybe ‖ m \notin \{none, some~1, some~3\}",
        r"t : Tree ‖ \exists l, r : Tree; n : \nat @ t = node(l, n, r) \land l \neq leaf \land l \neq r \land n > 4",
        r"n : \nat ‖ fact~n = 24",
        r"n : \nat ‖ fact~20 + n = 2432902008176640005",
        r"i : Item ‖ i.size < 2 \land \# i.tags = 2 \land i.key \neq root",
        r"x, y : \nat ‖ y > 3 \land x < (\mu z : \nat | z * 2 = y)",
    ]);
}

#[test]
fn sets_and_relations_have_witnesses() {
    have_witnesses(&[
        r"s, t : \power A ‖ s \subset t \land \# (t \setminus s) = 2 \land s \neq \emptyset",
        r"s : \finset \num ‖ \# s = 3 \land min~s = -7 \land max~s = 1000000",
        r"s : \power (\power A) ‖ \# s = 3 \land \# (\bigcup s) = 2 \land \bigcap s \neq \emptyset \lor \# s = 4",
        r"f : A \pinj \nat ‖ \# f = 3 \land \ran f \subseteq 5 \upto 7",
        r"f : Colour \bij 1 \upto 3 ‖ f~red > f~green > f~blue",
        r"r : A \rel A; a : A ‖ (a, a) \in r \plus \setminus (r \cup (r \comp r))",
        r"r : \nat \rel \nat ‖ 9 \in r \star \limg \{1\} \rimg \land (1, 9) \notin r",
        r"r : A \rel A; n : \nat ‖ iter~n~r = \emptyset \land r \comp r \neq \emptyset",
        r"f, g : A \pfun B; a : A ‖ (f \oplus g)~a \neq f~a \land \# (\dom g \ndres f) = 1",
        r"f : \nat \pfun \power A; s : \power A ‖ f \partition s \land \# f = 2 \land \# s = 3",
        r"s : \finset Item ‖ \# s = 2 \land \# \{ i : s @ i.key \} = 1",
        r"b, c : \bag A; a : A ‖ (b \uplus c) \bcount a = 5 \land b \subbageq c \land a \inbag b \land c \uminus b \neq \lbag \rbag",
        r"s : \power \nat ‖ s = \nat \setminus \{1\}",
    ]);
}

#[test]
fn sequences_have_witnesses() {
    have_witnesses(&[
        r"p, q : \seq \nat ‖ p \cat q = \langle 1, 2, 3, 4, 5, 6 \rangle \land \# p = 4",
        r"q : \iseq A ‖ \# q = 4 \land head~q \neq last~(front~q) \land rev~q \neq q",
        r"q : \seq Colour ‖ q \filter \{red\} = \langle red, red \rangle \land \{2\} \extract q = \langle blue \rangle",
        r"q : \seq (\seq \nat) ‖ \dcat q = \langle 3, 2, 1 \rangle \land \# q = 2 \land \langle \rangle \notin \ran q",
        r"f : \nat \pfun A; a, b : A ‖ squash~f = \langle a, b \rangle \land a \neq b \land 9 \in \dom f",
        r"p, q : \seq A ‖ p \inseq q \land \lnot p \prefix q \land \lnot p \suffix q",
        r"q : \seq \nat ‖ \# q = 4 \land (\forall i : 1 \upto \# q - 1 @ q~i > q(i + 1))",
        r"q : \seq A; a : A ‖ items~q \bcount a = 2 \land \# q = 3",
        r"r : \nat \rel A ‖ \# (tail~r) = 2",
    ]);
}

#[test]
fn quantifiers_over_infinite_sets_have_witnesses() {
    have_witnesses(&[
        r"x : \nat ‖ \exists y : \num @ y * y = x + 7 \land y > 4",
        r"x : \nat ‖ \forall y : \nat @ y > 5 \implies x + y > 9",
        r"x : \nat ‖ \lnot (\exists y : \nat @ x < 2 * y < 8)",
        r"f : \nat_1 \fun A; n : \nat ‖ n = 3 \land (\forall i, j : 1 \upto n @ i \neq j \implies f~i \neq f~j)",
        r"f : \nat \fun \nat ‖ f~3 = 9 \land (\forall n : \nat @ f~n > 5)",
        r"f, g : \nat \fun A; a : A ‖ g = f \oplus \{2 \mapsto a\} \land g \neq f",
        r"r : Colour \rel (\nat \fun \nat) ‖ r \neq \emptyset \land r \subseteq \{red \mapsto (\lambda n : \nat @ 0), green \mapsto (\lambda n : \nat @ 0), blue \mapsto (\lambda n : \nat @ 0)\}",
        r"s : \finset \nat; n : \nat ‖ n = min (\nat \setminus s) \land n = 2",
        r"a, b : \nat_1 ‖ a > b > max \{ d : \nat_1 | a \mod d = 0 \land b \mod d = 0 \} = 2",
        r"f : \seq A \fun \nat; q : \seq A ‖ f~q > f~(tail~q)",
        r"q : \seq \nat ‖ q \neq \langle \rangle \land (\exists p : \seq \nat @ \# p > 1 \land p \cat p = q)",
    ]);
}

#[test]
fn large_capacities_have_witnesses() {
    have_witnesses(&[
        r"s : \finset A; a : A ‖ \# (s \cup \{a\}) = 1024 \land a \notin s",
        r"s, t : \finset A ‖ \# s = 50 \land \# t = 50 \land s \cap t = \emptyset",
        r"s : \finset \nat; n : \nat ‖ \# s = 100 \land \# (s \setminus \{n\}) < 100",
        r"s : \finset (100 \upto 999) ‖ \# s = 50",
        r"s : \finset Item ‖ \# s = 50",
        r"f : A \pfun \nat; a : A ‖ \# f = 1024 \land f~a = 7",
        r"f : A \pinj B; a : A ‖ \# f = 1024 \land a \notin \dom f",
        r"f : A \pfun B ‖ \# (\ran f) = 50",
        r"f : \nat \pfun B ‖ \dom f = 1 \upto 1024",
        r"f : 1 \upto 200 \inj \nat ‖ f~7 = 0",
        r"r : A \rel B ‖ \# r = 100",
        r"q : \seq \nat; n : \nat ‖ \# (q \cat \langle n \rangle) = 1024 \land head~q > n",
        r"q : \iseq A ‖ \# q = 100",
        r"p, q : \iseq A; a : A ‖ 99 < \# q \land (\# q > 9 \implies p = tail~q \cat \langle a \rangle)",
        r"q : \iseq A; a : A ‖ \# q = 100 \land \# (q \filter (A \setminus \{a\})) = 99",
        r"q : \seq A; n : \nat ‖ n > 2 \land n + 1 \upto n + 43 \subset \dom q",
        r"s : \finset A; n : \nat ‖ \# s = 3 * n + 7 \land n > 20",
    ]);
}

#[test]
fn what_has_no_witness_is_proved_impossible() {
    let cases = [
        r"x : 0 \upto 9 ‖ x * x = 50",
        r"s : \power Colour ‖ \# s > 3",
        r"x : \num ‖ 7 \div x = 1 \land x * x < 1",
        r"s : \power A; a : A ‖ a \in s \land s \subseteq s \setminus \{a\}",
        r"s : \finset A ‖ \# s = 1000 \land s = \emptyset",
        r"x : \nat ‖ \forall y : \nat @ x > y",
        r"f : \power A \pfun \nat ‖ (\exists s : \dom f @ f~s > 3) \land \lnot holds(\exists s : \dom f @ f~s > 2)",
    ];
    check(&cases, |outcome| matches!(outcome, Outcome::Impossible(_)));
}

#[test]
fn a_scope_proves_nothing() {
    let cases = [
        r"s : \finset A ‖ \# s = 1000000",
        r"s : \power \nat ‖ \nat \subseteq s",
        r"n : \nat ‖ fact~n > 1000000000 \land n < 30",
    ];
    check(&cases, |outcome| !matches!(outcome, Outcome::Impossible(_)));
}

#[test]
fn a_collection_is_taken_to_be_finite_unless_it_is_forced_not_to_be() {
    let is_refuted = |subject: &mut Subject, facts: &str| {
        let terms = subject.terms(&[facts, r"\# s < 5", r"\# s \geq 5"]);
        subject.session.refutes(&[terms[0].clone(), terms[1].not_true(), terms[2].not_true()])
    };
    let mut numbers = Subject::new(r"s, t : \power \num");
    let mut elements = Subject::new(r"s : \power A; r : A \rel A; a : A");
    assert!(is_refuted(&mut numbers, r"0 \in s \land t = \nat"));
    assert!(is_refuted(&mut numbers, r"0 \in s \land (\forall x : s | x < 2 @ x + 1 \in s)"));
    assert!(is_refuted(&mut elements, r"r \in s \inj s \land a \in \ran r"));
    for facts in [
        r"s = \nat",
        r"\nat \subseteq t \subseteq s",
        r"0 \in s \land (\forall x : s @ x + 1 \in s)",
        r"0 \in s \land (\forall x : s @ \exists y : s @ y > x)",
        r"\{ x : \nat | x > \# t \} \subseteq s \land t \subseteq \{1\}",
        r"s \notin \finset \num",
    ] {
        assert!(!is_refuted(&mut numbers, facts), "{facts}");
    }
    for facts in [
        r"r \in s \inj s \land a \in s \setminus \ran r",
        r"a \in s \land \ran r \subseteq \dom r = s \land r \plus \cap \id A = \emptyset",
    ] {
        assert!(!is_refuted(&mut elements, facts), "{facts}");
    }
}

#[test]
fn a_loose_generic_constant_is_never_taken_to_be_undefined() {
    let open = [
        r"s : \power A; a : A ‖ \# s = 2 \land a = any[s]",
        r"a, b : A ‖ a \neq b \land any[\{a, b\}] = a",
        r"a, b : A ‖ a \neq b \land any[\{a, b\}] = b",
        r"a : A ‖ a = any[\{root, guest\}] \land root \neq guest",
    ];
    check(&open, |outcome| !matches!(outcome, Outcome::Impossible(_)));
    have_witnesses(&[r"s : \power A; a : A ‖ a = any[s]"]);
    check(&[r"s : \power_1 A ‖ any[s] \notin s"], |outcome| matches!(outcome, Outcome::Impossible(_)));
}

#[test]
fn cores_and_explanations_name_what_clashes() {
    let mut subject = Subject::new(r"x, y, z : \nat");
    let literals = ["z > 2", r"y = x + 1 \land z < 9", "y < 1"];
    assert_eq!(subject.decide(&literals), Outcome::Impossible(vec![1, 2]));
    let reason = subject.session.explain(&subject.terms(&literals));
    assert_eq!(reason, subject.terms(&[r"x \in \nat", "y = x + 1", "y < 1"]));
}

#[test]
fn a_session_stops_once_it_has_spent_its_allowance() {
    let (first, second) = ([r"\# s = 2"], [r"\# s = 3"]);
    let mut free = Subject::new(r"s : \power A");
    let answer = free.decide(&first);
    let mut bounded = Subject::new(r"s : \power A");
    bounded.session = bounded.session.within(free.session.spent());
    assert_eq!((bounded.decide(&first), bounded.session.spent()), (answer, free.session.spent()));
    assert!(matches!(bounded.decide(&second), Outcome::Unknown(reason) if reason.contains("--effort")));
    assert!(matches!(free.decide(&second), Outcome::Witness(_)));
}

#[test]
fn earlier_wishes_win() {
    let mut subject = Subject::new(r"x, y : \nat; s : \power A");
    let values = subject.witness(&["x + y = 10"], &["x > 20", "x = 3", "y = 3", r"\# s \geq 3", "y > 6"]);
    assert!(subject.holds(r"x = 3 \land \# s \geq 3", &values), "{values:?}");
}

#[test]
fn values_are_small_and_tidily_named() {
    let mut subject = Subject::new(r"x, y : \num; a, b : A");
    let values =
        subject.witness(&["x > 1000 * y + 5000", r"a \neq b", r"root \neq a \lor guest \neq b"], &[]);
    let tidy =
        r#"-20 \leq x \leq 20 \land a = "A1" \land b = "A2" \land root = "root" \land guest = "guest""#;
    assert!(subject.holds(tidy, &values), "{values:?}");
}

#[test]
fn a_carrier_is_given_only_where_it_matters() {
    let carriers = |declarations, literal| {
        let values = Subject::new(declarations).witness(&[literal], &[]);
        ["A", "B"].map(|given| values.contains_key(&Var::carrier(&given.into())))
    };
    assert_eq!(carriers(r"f : A \fun B; a : A", r"\# f > 1"), [true, false]);
    assert_eq!(carriers(r"f : A \pfun B", r"\forall a : A @ a \in \dom f \implies \# f > 1"), [false, false]);
    assert_eq!(carriers(r"s, t : \power B", r"t = B \setminus s"), [false, true]);
}

#[test]
fn unknowns_stretch_to_large_recorded_values() {
    let elements: Vec<String> = (0..500).map(|n| format!(r#""e{n}" \mapsto {n}"#)).collect();
    let recorded = format!(r"f = \{{{}\}}", elements.join(", "));
    let mut subject = Subject::new(r"f, g : A \pfun \nat; a : A");
    let values =
        subject.witness(&[&recorded, "f~a = 321", r"g \subseteq f", r"\dom f \setminus \dom g = \{a\}"], &[]);
    assert!(subject.holds(r#"a = "e321" \land \# g = 499"#, &values));
}
