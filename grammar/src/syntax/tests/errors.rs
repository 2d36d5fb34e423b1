//! What is said of faulty input, and what is saved from it.

use super::{check, latex, zed};
use crate::diagnostic::Diagnostics;
use crate::source::Sources;
use crate::syntax::{missing_space, parse_text};

#[test]
fn an_error_spoils_only_its_line() {
    check(
        latex,
        &[(
            "\\begin{schema}{S} a: \\fun B \\\\\n b: B \\where\n (p \\\\\n q \\\\\n x = 1.5 \\end{schema}",
            "S == [a: Error; b: B | (Lines Error q Error)] ¶ 1: expected an expression or a predicate, found `\\fun` \
         ¶ 3: this `(` has no closing bracket ¶ 5: Z has no decimal fractions",
        )],
    );
    check(
        zed,
        &[
            (r"T ::= a | | b \\ [A]", "Error(T,a,b) ¶ [A] ¶ 1: expected a name, found `|`"),
            (r"N == ) \\ [A]", "Error(N) ¶ [A] ¶ 1: expected an expression or a predicate, found `)`"),
            (r"x : A", "Error(x) ¶ 1: `x` cannot be declared here"),
            (r"\forall x: A", "Error() ¶ 1: this `\\forall` has no `@` (`•`) before its body"),
            (r"f(x) == x", "Error(f) ¶ 1: this cannot be defined"),
            ("x = \"ok", "Error() ¶ 1: this string has no closing quote on its line"),
        ],
    );
}

#[test]
fn reports_faults_of_the_document() {
    check(
        latex,
        &[
            (
                "\\begin{zed} [A]\n\nSo: \\begin{zed} [B] \\end{zed}",
                "[A] ¶ [B] ¶ 1: this `\\begin{zed}` has no `\\end{zed}`",
            ),
            (r"\begin{zed} [A] \end{axdef}", r"[A] ¶ 1: `\begin{zed}` is ended by `\end{axdef}`"),
            (r"\begin{schema}{Two Words} \end{schema}", "Error(Two) ¶ 1: a schema's name must be one word"),
            (
                r"\begin{zed} + \end{zed} \begin{class}{C} \end{class} \begin{class}{D}",
                "1: Object-Z is not supported",
            ),
            (r"\begin{circus} \end{circus}", "1: Circus is not supported"),
            (r"\newcommand{\a}{ \begin{zed} [A] \end{zed} ", "1: this `\\newcommand` is never closed"),
            ("%%inop \\op", "1: `%%inop` must end with a priority from 1 to 6"),
            (
                r"\begin{axdef} \_ op \_: A \fun A \where a op b + c \end{axdef}",
                "axdef [_ op _: (_→_ A A) | Error] ¶ 1: `_ op _` has no precedence",
            ),
        ],
    );
}

#[test]
fn refuses_what_is_past_a_limit() {
    let many = |piece: &str| piece.repeat(5_000);
    let deep = [
        format!("{}x{}", many("("), many(")")),
        format!("{}p", many(r"\lnot ")),
        format!("{}1", many("1 + ")),
        format!("{}p", many(r"p \implies ")),
        format!("{}p", many(r"\forall x: A @ ")),
        format!("{}s", many(r"\# \theta ")),
    ];
    check(
        zed,
        &deep.each_ref().map(|text| (text.as_str(), "Error() ¶ 1: this term nests more than 200 deep")),
    );
    assert!(!zed(&format!("{}p", many(r"p \land "))).contains("Error"));
    assert!(zed(&format!("{}x{}", "(1 < ".repeat(40), " < 2)".repeat(40))).contains("too large"));
    assert!(latex(r"\def\a{\a} \begin{zed} \a \end{zed}").ends_with("nest more than 50 deep"));
    assert!(
        latex(r"\def\a#1{\a{#1#1#1#1}} \begin{zed} \a{x} \end{zed}").contains("macros expand to more than")
    );
}

#[test]
fn draws_the_source_and_a_hint() {
    let mut sources = Sources::default();
    let text = "\\begin{zed}\r\n  half == n / 2 \\\\\r\n  s = \\{ 1, 2\r\n\\end{zed}";
    let list = parse_text(&mut sources, "spec.tex", text).errors;
    insta::assert_snapshot!(Diagnostics { sources, list }, @r"
    error: unexpected `/`
     --> spec.tex:2:13
      |
    2 |   half == n / 2 \\
      |             ^
      |
      = help: integer division is `\div`

    error: this `\{` has no closing bracket
     --> spec.tex:3:7
      |
    3 |   s = \{ 1, 2
      |       ^^     - expected by here
    ");
}

#[test]
fn finds_a_command_that_runs_into_a_name() {
    let spaced = |written: &str| missing_space(written).unwrap_or_default();
    check(spaced, &[(r"\powerX", r"\power~X"), (r"\domf", r"\dom~f"), (r"\power", ""), ("domf", "")]);
}
