//! What is refused, and in what words.

use zoracle_grammar::load_text;

use crate::with_background;

/// Each error as one line: its message, the words at its place, and its help.
fn errors(text: &str) -> Vec<String> {
    let list = load_text("spec.tex", text).err().map(|errors| errors.list).unwrap_or_default();
    let line = |error: zoracle_grammar::diagnostic::Diagnostic| {
        format!("{} / {} / {}", error.message, error.labels[0].1, error.help.unwrap_or_default())
    };
    list.into_iter().map(line).collect()
}

#[test]
fn one_fault_gives_one_error_that_names_it() {
    let cases = [
        (r"n == 1 + \{2\}", "the right operand of `+` has the wrong type / expected `ℤ`, found `ℙ ℤ`"),
        (r"\forall a : A; b : B @ a = b", "the two sides of `=` differ in type / expected `A`, found `B`"),
        (r"\forall a : A @ a \in B", "expected `B`, found `A`"),
        (r"\forall a : 3 @ a = a + a", "must be a set / expected a set, found `ℤ`"),
        (r"n == \{ 1, red \}", "the elements of a display differ in type"),
        (r"n == \IF true \THEN 1 \ELSE red", "the branches of `if` differ in type"),
        (r"n == 1~2", "only a function can be applied"),
        (r"n == 1 \dagger 2", "`dagger` is not declared"),
        (r"n == mixed~red", "the argument of `mixed` has the wrong type"),
        (r"n == \{ gren, gren \}", "`gren` is not declared /  / did you mean `green`?"),
        (r"\forall q : \seq A @ headq \in A", "is a `~` missing, as in `head~q`?"),
        (r"n == \powerA", r"as in `\power~A`"),
        (r"S \defs [ p : Missing | p.x = \emptyset ]", "`Missing` is not declared"),
        (r"S \defs [ Point | x' = x ]", "only `x` is in scope"),
        (r"S \defs [ n : \nat; m : 1 \upto n ]", "not in scope in the declarations beside it"),
        (r"S \defs [ Piont | x = y ] \\ T \defs [ S | z = 1 ]", "did you mean `Point`?"),
        (r"S \defs [ \Delta Nothing | x' = x ]", "`Nothing` is not declared"),
        (r"S \defs Point \land [ x : A ]", "`x` is declared with two types / expected `ℤ`, found `A`"),
        (r"S \defs Point \hide (z)", "there is no component `z` to hide"),
        (r"S \defs Point[a/z]", "there is no component `z` to rename"),
        (r"S \defs [ x! : A ] \pipe [ x? : B ]", "`x!` is passed to `x?`, which has another type"),
        (r"S \defs Point \land 1 = 1", "expected a schema / this is a predicate"),
        (r"\forall p : Point @ p.z = 1", "there is no component `z`"),
        (r"n == (1, 2).3", "there is no component 3"),
        (r"\forall x : \nat @ Point", "not declared: `y`"),
        (r"\forall x : \nat @ x + 1", "expected a predicate"),
        (r"n == \emptyset \\ m == n \cup \{1\}", "cannot infer the type of `∅`"),
        (r"n == \{\}", "cannot infer the type of `n`"),
        (r"n == Small[\nat]", "`Small` is not generic"),
        (r"n[X, X] == X", "`X` is a generic parameter twice"),
        (r"red == 1", "`red` is declared twice"),
        (r"n == m \\ m == n + 1", "`n` is used in its own definition"),
        (r#"\forall n : \nat @ n = "ok""#, "a string is used as what is not in a given set"),
    ];
    for (paragraph, expected) in cases {
        let found = errors(&with_background(paragraph));
        assert!(found.len() == 1 && found[0].contains(expected), "{paragraph}: {found:#?}");
    }
}

#[test]
fn independent_errors_are_all_reported_in_order() {
    let text = r"\begin{schema}{S} n : \nat; m : Missing \where n = \{1\} \\ m = n \\ n \in 3 \end{schema}
        \begin{zed} T \defs [ S | n = m \land k = 1 ] \end{zed}";
    let found = errors(text);
    let expected = ["`Missing` is not", "the two sides", "the right operand of `∈`", "`k` is not"];
    assert!(
        found.len() == 4 && found.iter().zip(expected).all(|(it, start)| it.starts_with(start)),
        "{found:#?}"
    );
}

#[test]
fn a_section_sees_only_its_parents() {
    let section = |header: &str, body: &str| {
        format!(r"\begin{{zsection}} \SECTION {header} \end{{zsection}} \begin{{zed}} {body} \end{{zed}}")
    };
    let both = section("a", "n == 1") + &section("b", "n == 2");
    assert_eq!(errors(&(both.clone() + &section(r"c \parents b", "m == n"))), [""; 0]);
    assert!(errors(&(both.clone() + &section("c", "m == n")))[0].contains("not among this one's parents"));
    assert!(errors(&(both + &section(r"c \parents a, b", "m == 1")))[0].contains("two parents"));
}

#[test]
fn definitions_past_the_limits_are_refused() {
    let chain: Vec<String> = (0..5000).map(|n| format!("n{n} == n{} + 1", n + 1)).collect();
    let text = format!(r"\begin{{zed}} {} \\ n5000 == 0 \end{{zed}}", chain.join(r" \\ "));
    assert!(errors(&text)[0].contains("nested more than 1000 deep"));
    let doubling: Vec<String> = (0..60).map(|n| format!(r"T{} == T{n} \cross T{n}", n + 1)).collect();
    let found = errors(&with_background(&format!(r"T0 == A \\ {}", doubling.join(r" \\ "))));
    assert!(found[0].contains("more than 100000 parts"), "{found:#?}");
}
