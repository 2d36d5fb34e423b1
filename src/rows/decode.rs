//! From the cells of one record to a [`Row`].

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard};

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};
use zoracle_grammar::core::{Name, Var};
use zoracle_solver::Value;

use super::catalog::OpId;
use super::census::Census;
use super::layout::{Layout, Plan};
use super::memo::Memo;
use super::vocabulary::{Meaning, Vocabulary};
use crate::cells::unquoted;
use crate::spelling::{excerpt, fold};
use crate::threads::lock;

/// One data row of a log.
#[derive(Clone, Debug)]
pub struct Row {
    /// Counted from 1, over the rows that are not empty.
    pub number: u64,
    pub line: u64,
    /// The file ends inside this row's line, so its last cell may have been cut short.
    pub unterminated: bool,
    pub trace: Option<Name>,
    /// Whether this is an `_init` row.
    pub starts_run: bool,
    pub refused: bool,
    /// The operation, where the row, the file's name or the model says which.
    pub named: Option<OpId>,
    /// Whether no cell of the row names its operation.
    pub implied: bool,
    /// The row as a call of each operation that may explain it, or why it is unreadable.
    pub calls: Result<SmallVec<[Call; 1]>, String>,
    /// The given sets that the row shows whole.
    pub carriers: Vec<(Var, Value)>,
    /// The cells that hold no value, such as `_id`, under their headers. Kept only on request.
    pub others: Vec<(Name, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub op: OpId,
    /// One for each of the operation's variables. `None` is "not recorded".
    pub values: Vec<Option<Value>>,
}

impl Row {
    /// What a reason adds for a row that is [`unterminated`](Self::unterminated).
    pub(crate) const CUT_OFF: &str = " (the file ends in this row, so it may be cut off)";

    /// A call that no log holds, so its number and line are 0.
    pub fn of(op: OpId, values: Vec<Option<Value>>) -> Row {
        Row { named: Some(op), calls: Ok(smallvec![Call { op, values }]), ..Row::at(0, 0) }
    }

    pub(super) fn at(number: u64, line: u64) -> Row {
        Row {
            number,
            line,
            unterminated: false,
            trace: None,
            starts_run: false,
            refused: false,
            named: None,
            implied: false,
            calls: Ok(SmallVec::new()),
            carriers: Vec::new(),
            others: Vec::new(),
        }
    }
}

/// What the threads that read one log share.
pub struct Decoder<'c> {
    pub vocabulary: Vocabulary<'c>,
    pub keep_others: bool,
    pub census: Mutex<Census>,
}

/// The trimmed cells of a record, one for each column of its layout.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub layout: &'a Layout,
    pub texts: &'a [&'a str],
}

impl<'a> Cells<'a> {
    pub fn is_skipped(self) -> bool {
        self.layout.skips.iter().any(|(column, texts)| texts.contains(&fold(&unquoted(self.texts[*column]))))
    }

    /// Several columns together name one run.
    pub fn trace(self) -> Option<Name> {
        let labels = self.labels(&self.layout.traces).map(|(_, label)| Name::from(&*label));
        labels.reduce(|all, label| all + "/" + label)
    }

    fn labels(self, columns: &'a [usize]) -> impl Iterator<Item = (usize, Cow<'a, str>)> {
        let labels = columns.iter().map(move |&column| (column, unquoted(self.texts[column])));
        labels.filter(|(_, label)| !label.is_empty())
    }

    fn blame(self, column: usize, cause: impl std::fmt::Display) -> String {
        format!("column `{}`: {cause}", self.layout.headers[column])
    }
}

impl Decoder<'_> {
    pub fn layout(&self, headers: Vec<Name>) -> Result<Layout, String> {
        Layout::new(headers, &self.vocabulary).inspect(|layout| self.census().add(layout))
    }

    pub fn census(&self) -> MutexGuard<'_, Census> {
        lock(&self.census)
    }

    /// Fills in a row. Where it names no operation, any of the `implied` ones may explain it.
    pub fn decode(&self, cells: Cells, implied: &[OpId], memo: &mut Memo, row: &mut Row) {
        if self.keep_others {
            let others = cells.labels(&cells.layout.others);
            row.others =
                others.map(|(column, text)| (cells.layout.headers[column].clone(), text.into())).collect();
        }
        row.calls = self.read_labels(cells, implied, row).and_then(|()| match row.named {
            Some(op) => Ok(smallvec![self.call(cells, op, memo)?]),
            None => self.candidates(cells, implied, memo),
        });
    }

    fn read_labels(&self, cells: Cells, implied: &[OpId], row: &mut Row) -> Result<(), String> {
        let (layout, init) = (cells.layout, self.vocabulary.catalog.init());
        for (column, name) in cells.labels(&layout.ops) {
            let op = self.vocabulary.operation(&name).map_err(|cause| cells.blame(column, cause))?;
            if row.named.replace(op).is_some_and(|other| other != op) {
                return Err(cells.blame(column, "the row names two operations"));
            }
        }
        if let Some((column, first_use)) = &layout.likely_op {
            row.named = self.vocabulary.chosen_operation(&unquoted(cells.texts[*column]));
            if row.named.is_some() {
                first_use.call_once(|| self.census().recognise(&layout.headers[*column]));
            }
        }
        if self.flag(cells, &layout.inits, &Meaning::Init)? {
            row.named = Some(init);
        }
        row.implied = row.named.is_none();
        row.named = row.named.or_else(|| implied.iter().copied().exactly_one().ok());
        row.starts_run = row.named == Some(init);
        row.refused = self.flag(cells, &layout.refusals, &Meaning::Refused)?;
        for (column, var, codec) in
            layout.carriers.iter().filter(|(column, ..)| !cells.texts[*column].is_empty())
        {
            let value = codec.read(cells.texts[*column]).map_err(|cause| cells.blame(*column, cause))?;
            row.carriers.push((var.clone(), value));
        }
        Ok(())
    }

    fn flag(&self, cells: Cells, columns: &[usize], meaning: &Meaning) -> Result<bool, String> {
        cells.labels(columns).try_fold(false, |so_far, (column, text)| {
            match self.vocabulary.flag(meaning, &text) {
                Some(flag) => Ok(so_far || flag),
                None => {
                    Err(cells.blame(column, format!("expected true or false, found `{}`", excerpt(&text))))
                }
            }
        })
    }

    /// The operations that have every variable that the row records, and at the type recorded.
    fn candidates(&self, cells: Cells, ops: &[OpId], memo: &mut Memo) -> Result<SmallVec<[Call; 1]>, String> {
        let fits =
            |&&op: &&OpId| self.plan(cells, op).foreign.iter().all(|&column| cells.texts[column].is_empty());
        let (calls, mut causes): (SmallVec<_>, Vec<_>) =
            ops.iter().filter(fits).map(|&op| self.call(cells, op, memo)).partition_result();
        if !calls.is_empty() {
            return Ok(calls);
        }
        causes.push("the row has no `_op`, and no operation has all the variables that it records".into());
        Err(causes.swap_remove(0))
    }

    fn plan<'a>(&self, cells: Cells<'a>, op: OpId) -> &'a Plan {
        cells.layout.plan(op, &self.vocabulary, || self.census().called.extend([op]))
    }

    fn call(&self, cells: Cells, op: OpId, memo: &mut Memo) -> Result<Call, String> {
        let (plan, codecs) = (self.plan(cells, op), self.vocabulary.codecs(op));
        let mut values: Vec<Option<Value>> = std::iter::repeat_with(|| None).take(codecs.len()).collect();
        let clash = |column| cells.blame(column, "the row gives it two different values");
        for &(slot, column) in plan.whole.iter().filter(|(_, column)| !cells.texts[*column].is_empty()) {
            let (place, mut again) = (&mut values[slot], None);
            memo.read(&codecs[slot], cells.texts[column], if place.is_none() { place } else { &mut again })
                .map_err(|cause| cells.blame(column, cause))?;
            if again.is_some() && again != values[slot] {
                return Err(clash(column));
            }
        }
        for (slot, columns) in &plan.spread {
            let filled = columns.iter().filter(|(_, column)| !cells.texts[*column].is_empty()).collect_vec();
            let Some(&&(_, first)) = filled.first() else { continue };
            let entries = filled.iter().map(|(key, column)| (key.as_str(), cells.texts[*column]));
            let value = codecs[*slot].codec.read_entries(entries);
            let value = value.map_err(|(entry, cause)| cells.blame(filled[entry].1, cause))?;
            if *values[*slot].get_or_insert_with(|| value.clone()) != value {
                return Err(clash(first));
            }
        }
        Ok(Call { op, values })
    }
}
