//! Naming cases after what the spec says, so that a name survives edits elsewhere.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Binder, Kind, Label, Op, Term};
use zoracle_solver::simplify::assumed;

use super::Facts;
use super::cases::Branch;
use super::terms::{mentions_results, named, shortened};
use crate::Model;
use crate::model::Operation;

/// A title is cut to this many characters.
const MAX_TITLE: usize = 60;

/// The schemas that make up a case, or else what its `unsplit` literals say of the before-state and
/// inputs, or else all that they say, or else the whole guard.
pub(super) fn title(
    model: &Model,
    operation: &Operation,
    known: &Facts,
    guard: &Term,
    unsplit: &[Term],
) -> String {
    let schemas = schemas(model, guard);
    if !schemas.is_empty() {
        return shortened(schemas.iter().unique().join(" ∧ "), MAX_TITLE);
    }
    let own = unsplit.iter().filter(|part| !model.is_context(part)).collect_vec();
    let before = own.iter().copied().filter(|part| !mentions_results(operation, part)).collect_vec();
    let shown = [before, own].into_iter().find(|parts| !parts.is_empty()).unwrap_or(vec![guard]);
    let plain = plainly(model, known, &Term::and(shown.into_iter().cloned()));
    shortened(named(model.spec(), &plain), MAX_TITLE)
}

/// A condition for people to read: without the guards of definedness that unfolding a function leaves in it.
pub fn plainly(model: &Model, known: &Facts, condition: &Term) -> Term {
    let is_given = |part: &Term| part.label() == Some(&Label::Declaration) && known.entail(part);
    let is_made = |term: &&Term| matches!(term.as_op(), Some((Op::Open(_) | Op::Is(_) | Op::Undefined, _)));
    let is_padded = condition.children().flat_map(Term::conjuncts).any(|part| is_given(&part));
    match condition.as_op() {
        _ if !condition.subterms().iter().any(is_made) && !is_padded => condition.clone(),
        Some((Op::Not, [inner])) => plainly(model, known, inner).opposite(),
        _ => {
            let mut parts = assumed(&model.theory, condition).conjuncts();
            let all = Term::and(parts.clone());
            let is_opened = |branch, value: &Term| {
                let opens = |term: &&Term| matches!(term.as_op(), Some((Op::Open(b), [v])) if (b, v) == (branch, value));
                all.subterms().iter().any(opens)
            };
            parts.retain(|part| match part.as_op() {
                Some((Op::Is(branch), [value])) => !is_opened(branch, value),
                _ => !known.entail(part),
            });
            if parts.is_empty() { all } else { Term::and(parts.into_iter().unique()) }
        }
    }
}

fn schemas(model: &Model, term: &Term) -> Vec<String> {
    match (term.label(), term.kind()) {
        _ if model.is_context(term) => Vec::new(),
        (Some(Label::Schema { name, .. }), _) if name.starts_with(['Δ', 'Ξ']) => Vec::new(),
        (Some(Label::Schema { name, .. }), _) => vec![name.to_string()],
        (_, Kind::Op(Op::And, _) | Kind::Bind(Binder::Exists, _)) => {
            term.children().flat_map(|child| schemas(model, child)).collect()
        }
        (_, Kind::Op(Op::Not, args)) if let Some(Label::Schema { name, .. }) = args[0].label() => {
            vec![format!("¬ {name}")]
        }
        _ => Vec::new(),
    }
}

/// Numbers the cases in the order of the text, and returns their titles, made distinct.
pub(super) fn number(root: &mut Branch) -> Vec<String> {
    let mut numbering = Numbering::default();
    numbering.visit(root);
    numbering.titles
}

#[derive(Default)]
struct Numbering {
    cases: FxHashMap<Term, u32>,
    uses: FxHashMap<String, usize>,
    titles: Vec<String>,
}

impl Numbering {
    fn visit(&mut self, branch: &mut Branch) {
        for alternative in branch.choices.iter_mut().flat_map(|choice| &mut choice.alternatives) {
            alternative.case = *self.cases.entry(alternative.guard.clone()).or_insert_with(|| {
                let title = &alternative.title;
                let uses = *self.uses.entry(title.clone()).and_modify(|uses| *uses += 1).or_insert(1);
                let is_first = uses == 1 || title.is_empty();
                self.titles.push(if is_first { title.clone() } else { format!("{title} ({uses})") });
                self.titles.len() as u32 - 1
            });
            self.visit(&mut alternative.branch);
        }
    }
}
