//! `partitions`: the standard cases of each operator, kept as data in Z.

mod pattern;

use std::path::Path;
use std::sync::LazyLock;

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Label, Op, Schema, Term};
use zoracle_grammar::diagnostic::{Diagnostic, Diagnostics};

use self::pattern::Match;
use super::sites::Site;
use super::{Partition, Subject};
use crate::Result;

static STANDARD: LazyLock<Partitions> = LazyLock::new(|| {
    let spec = zoracle_grammar::load_text("standard.tex", include_str!("standard.tex"));
    Partitions::of(spec.expect("the standard partitions are Z")).expect("each has a pattern and cases")
});

/// The partitions of one file. Its given sets stand for any type.
#[derive(Clone, Debug)]
pub struct Partitions {
    rules: Vec<Rule>,
    text: String,
}

#[derive(Clone, Debug)]
struct Rule {
    schema: Schema,
    pattern: Term,
    cases: Vec<Term>,
}

impl Partitions {
    pub fn load(path: &Path) -> Result<Partitions> {
        Partitions::of(crate::model::read(path)?)
    }

    /// What the file said, to tell whether it has changed.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn of(spec: Spec) -> Result<Partitions> {
        let refuse = |span, message| Diagnostics {
            sources: spec.sources.clone(),
            list: vec![Diagnostic::new(span, message)],
        };
        if let Some(constant) = spec.constants.first() {
            return Err(refuse(constant.span, "a file of partitions cannot define constants").into());
        }
        let form =
            "a partition has two lines: a pattern that uses all its variables, and its cases joined by ∨";
        let rules =
            spec.schemas.values().map(|schema| Rule::of(schema).ok_or_else(|| refuse(schema.span, form)));
        let text = spec.sources.files().iter().map(|file| file.text.as_str()).collect();
        Ok(Partitions { rules: rules.collect::<Result<_, _>>()?, text })
    }

    /// The cases of the first rule that fits.
    fn cases(&self, subject: &Subject, term: &Term) -> Option<Vec<Term>> {
        self.rules.iter().find_map(|rule| {
            let found = Match::of(&rule.pattern, term)?;
            let fits = rule.schema.components.iter().all(|component| found.fits(subject, component));
            rule.cases.iter().map(|case| found.instance(case).filter(|_| fits)).collect()
        })
    }
}

impl Rule {
    fn of(schema: &Schema) -> Option<Rule> {
        let mut lines = schema.predicate.conjuncts();
        lines.retain(|line| line.label() != Some(&Label::Declaration));
        let [first, cases] = lines.as_slice() else { return None };
        let pattern = match first.as_op() {
            Some((Op::Eq, [it, expression])) if it.as_var().is_some_and(|var| var.name == "it") => expression,
            _ => first,
        };
        let is_bound = cases.free_vars().iter().all(|var| pattern.mentions(var));
        is_bound.then(|| Rule { schema: schema.clone(), pattern: pattern.clone(), cases: disjuncts(cases) })
    }
}

fn disjuncts(predicate: &Term) -> Vec<Term> {
    match predicate.as_op() {
        Some((Op::Or, args)) => args.iter().flat_map(disjuncts).collect(),
        _ => vec![predicate.clone()],
    }
}

pub(super) fn partitions(subject: &Subject) -> Vec<Partition> {
    let files = || subject.options.partitions.iter().chain([&*STANDARD]);
    let at = |site: &Site| -> Vec<Partition> {
        let found = files().filter_map(|file| file.cases(subject, &site.term));
        found.map(|cases| cases.into_iter().map(|case| subject.aim_at(site, case)).collect()).collect()
    };
    subject.sites.iter().flat_map(at).collect()
}
