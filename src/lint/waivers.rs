//! Remarks that the author has seen and means.

use clap::ValueEnum;
use serde::Deserialize;
use zoracle_grammar::source::{Sources, Span};

use super::{Remark, Report, Rule};
use crate::spelling::{did_you_mean, fold};

/// Each is written `rule` or `rule:Operation`.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Waivers(Vec<Waiver>);

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
struct Waiver {
    rule: Rule,
    op: Option<String>,
    written: String,
}

impl Waivers {
    /// Takes the waived remarks out, and notes each waiver that matches none.
    pub fn apply(&self, report: &mut Report, sources: &Sources) {
        let unused =
            self.0.iter().filter(|waiver| !report.remarks.iter().any(|remark| waiver.covers(remark)));
        let note = |waiver: &Waiver| {
            let message = format!("the waiver `{}` matches nothing", waiver.written);
            Remark::new(sources, Rule::UnusedWaiver, Span::default(), message)
        };
        let (notes, before) = (unused.map(note).collect::<Vec<_>>(), report.remarks.len());
        report.remarks.retain(|remark| !self.0.iter().any(|waiver| waiver.covers(remark)));
        report.waived += before - report.remarks.len();
        report.remarks.extend(notes);
    }
}

impl Waiver {
    fn covers(&self, remark: &Remark) -> bool {
        self.rule == remark.rule
            && self.op.as_ref().is_none_or(|op| remark.op.as_deref().map(fold) == Some(fold(op)))
    }
}

impl TryFrom<String> for Waiver {
    type Error = String;

    fn try_from(written: String) -> Result<Waiver, String> {
        let (name, op) = match written.trim().split_once([':', ' ']) {
            Some((name, op)) => (name, Some(op.trim_start_matches([':', ' ']).to_owned())),
            None => (written.trim(), None),
        };
        let rule = Rule::from_str(&name.replace('_', "-"), true).map_err(|_| {
            let names: Vec<String> = Rule::value_variants().iter().map(Rule::to_string).collect();
            format!("`{name}` is not a lint rule{}", did_you_mean(name, names.iter().map(String::as_str)))
        })?;
        Ok(Waiver { rule, op, written })
    }
}
