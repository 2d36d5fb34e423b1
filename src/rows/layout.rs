//! A list of columns, bound to each operation's variables once, so that no row needs a name looked up.

use std::sync::{Once, OnceLock};

use zoracle_grammar::core::{Name, Shape, Var};

use super::catalog::OpId;
use super::vocabulary::{Meaning, Vocabulary};
use crate::cells::Codec;
use crate::model::{Operation, Role};
use crate::spelling::fold;

/// A table has one layout. JSON Lines have one for each list of keys.
#[derive(Default)]
pub struct Layout {
    pub headers: Vec<Name>,
    pub meanings: Vec<Vec<Meaning>>,
    pub ops: Vec<usize>,
    /// With no `_op`, an unknown column headed `op` or `operation`, and whether it has named one yet.
    pub likely_op: Option<(usize, Once)>,
    pub traces: Vec<usize>,
    pub refusals: Vec<usize>,
    pub inits: Vec<usize>,
    pub carriers: Vec<(usize, Var, Codec)>,
    /// Columns with the folded texts that make a row be passed over.
    pub skips: Vec<(usize, Vec<String>)>,
    /// The columns that hold neither a value nor anything else that a [`Row`](super::Row) has a field for.
    pub others: Vec<usize>,
    plans: Vec<OnceLock<Plan>>,
}

/// Where one operation's variables are. A slot is an index into its variables.
#[derive(Default)]
pub struct Plan {
    /// Slots, each with a column that holds the whole value. The before-state comes first.
    pub whole: Vec<(usize, usize)>,
    /// Slots whose value is spread over columns, one for each key.
    pub spread: Vec<(usize, Vec<(String, usize)>)>,
    /// The columns of variables that only other operations have.
    pub foreign: Vec<usize>,
}

impl Layout {
    /// Fails on a header that could be either of two names.
    pub fn new(headers: Vec<Name>, vocabulary: &Vocabulary) -> Result<Layout, String> {
        let plans = (0..vocabulary.catalog.count()).map(|_| OnceLock::new()).collect();
        let mut layout = Layout { plans, ..Layout::default() };
        for (column, header) in headers.iter().enumerate() {
            let mut meanings = vocabulary.meanings(header).map_err(|cause| format!("the column {cause}"))?;
            let skips = vocabulary.skips(header, &meanings);
            if !skips.is_empty() {
                layout.skips.push((column, skips));
                meanings.extend(meanings.is_empty().then_some(Meaning::Note));
            }
            if meanings.iter().all(|meaning| *meaning == Meaning::Note) && !header.is_empty() {
                layout.others.push(column);
            }
            meanings.iter().for_each(|meaning| layout.note(column, meaning, vocabulary));
            layout.meanings.push(meanings);
        }
        let is_likely = |&column: &usize| {
            layout.meanings[column].is_empty()
                && matches!(fold(&headers[column]).as_str(), "op" | "operation")
        };
        let likely_op = (0..headers.len()).find(is_likely).filter(|_| layout.ops.is_empty());
        Ok(Layout { headers, likely_op: likely_op.map(|column| (column, Once::new())), ..layout })
    }

    fn note(&mut self, column: usize, meaning: &Meaning, vocabulary: &Vocabulary) {
        match meaning {
            Meaning::Op => self.ops.push(column),
            Meaning::Trace => self.traces.push(column),
            Meaning::Refused => self.refusals.push(column),
            Meaning::Init => self.inits.push(column),
            Meaning::Carrier(given) => {
                let var = Var::carrier(given);
                let codec = vocabulary.codec(&var, &Shape::of_type(&var.ty));
                self.carriers.push((column, var, codec));
            }
            Meaning::Note | Meaning::Variable(_) | Meaning::Entry(..) => {}
        }
    }

    /// `on_first_use` is called when the plan is made.
    pub fn plan(&self, op: OpId, vocabulary: &Vocabulary, on_first_use: impl FnOnce()) -> &Plan {
        self.plans[op].get_or_init(|| {
            on_first_use();
            self.bind(vocabulary.catalog.operation(op), &vocabulary.catalog.model().operations)
        })
    }

    fn bind(&self, operation: &Operation, rivals: &[Operation]) -> Plan {
        let mut plan = Plan::default();
        for (column, meanings) in self.meanings.iter().enumerate() {
            let mut is_bound = false;
            for meaning in meanings {
                let Some(slot) = meaning.slot(operation) else { continue };
                is_bound = true;
                match meaning {
                    Meaning::Entry(_, key) => plan.entries(slot).push((key.clone(), column)),
                    _ => plan.whole.push((slot, column)),
                }
            }
            let has = |rival: &Operation| {
                let mut slots = meanings.iter().filter_map(|meaning| meaning.slot(rival));
                slots.any(|slot| rival.variables[slot].role != Role::Constant)
            };
            if !is_bound && rivals.iter().any(has) {
                plan.foreign.push(column);
            }
        }
        plan.whole.sort_unstable();
        plan
    }
}

impl Plan {
    fn entries(&mut self, slot: usize) -> &mut Vec<(String, usize)> {
        let known = self.spread.iter().position(|(other, _)| *other == slot);
        let index = known.unwrap_or_else(|| {
            self.spread.push((slot, Vec::new()));
            self.spread.len() - 1
        });
        &mut self.spread[index].1
    }
}
