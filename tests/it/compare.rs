//! `zoracle compare`.

use crate::common::{Ran, Scratch, corpus};

fn version(colours: &str, limit: u32, body: &str) -> String {
    format!(
        r"\begin{{zed}} COLOUR ::= {colours} \end{{zed}}
          \begin{{axdef}} limit : \nat \where limit = {limit} \end{{axdef}}
          \begin{{schema}}{{Light}} n? : \nat \\ c! : COLOUR \where {body} \end{{schema}}"
    )
}

const BODY: &str = r"c! = \IF n? > limit \THEN red \ELSE green";

fn against(new: String) -> Ran {
    let scratch = Scratch::new();
    scratch.write("old.tex", version("red | green", 5, BODY)).write("new.tex", new);
    scratch.run(&["compare", "old.tex", "Light", "Light", "--other-spec", "new.tex"])
}

#[test]
fn the_triangle_program_is_wrong_only_on_equilateral_triangles() {
    (Scratch::new().run(&["compare", &corpus("examples/triangle.tex"), "Classify", "Program"]).exits(1))
        .says("4 domains conform, 1 faulty")
        .says("Program is  r! = scalene")
        .says("Program gives r! = isosceles, where Classify allows r! = equilateral");
}

#[test]
fn the_grocer_s_domains_are_split_at_the_fault() {
    (Scratch::new().run(&["compare", &corpus("examples/grocer.tex"), "Price", "Program"]).exits(1))
        .says("2 domains conform, 2 faulty")
        .says("conforms on  x? ≥ 50 ∧ 2 * x? + y? > 1000\n")
        .says("faulty on  x? ≥ 50 ∧ 2 * x? + y? = 1000\n");
}

#[test]
fn a_new_version_keeps_its_own_constants_and_order_of_branches() {
    against(version("green | red", 5, BODY)).exits(0).says("2 domains conform");
    against(version("red | green", 6, BODY)).exits(1).says("n? = 6: other Light gives c! = green");
    against(version("red | amber | green", 5, BODY)).exits(2).says("a branch `amber`");
}

#[test]
fn a_narrower_precondition_is_a_fault() {
    against(version("red | green", 5, &format!(r"n? \neq 3 \\ {BODY}")))
        .exits(1)
        .says("n? = 3: other Light gives no result");
}

#[test]
fn a_choice_among_the_allowed_results_conforms() {
    let scratch = Scratch::new();
    let any = r"\begin{zed} Any \defs [n?, m! : \nat | m! > n?] \also Next \defs [n?, m! : \nat | m! = n? + 1] \end{zed}";
    scratch.write("spec.tex", any).run(&["compare", "spec.tex", "Any", "Next"]).exits(0);
    scratch.run(&["compare", "spec.tex", "Next", "Any"]).exits(1);
}
