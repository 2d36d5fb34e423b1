//! The lines that go to a program, and what its answers mean as rows.

use itertools::Itertools;
use zoracle_grammar::core::Var;
use zoracle_solver::{Assignment, Value};

use super::outcome::{Cause, Fault, Step};
use crate::Result;
use crate::model::{Role, Variable};
use crate::oracle::{Completion, Engine, Stepper};
use crate::rows::{Call, Catalog, Encoder, LogOptions, Messages, OpId, Record, Row, Style};
use crate::spelling::excerpt;

const INIT: &str = "_init";

/// A call as it is sent: its inputs and, if it is injected, what it starts from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stimulus {
    pub call: Call,
    /// The given sets that an injected call depends on as a whole.
    pub carriers: Vec<(Var, Value)>,
}

impl Stimulus {
    /// The request for a fresh initial state, with values for any inputs that the initialisation has.
    pub fn init(catalog: &Catalog) -> Stimulus {
        let (op, variables) = (catalog.init(), &catalog.operation(catalog.init()).variables);
        let mut call = Call { op, values: vec![None; variables.len()] };
        let inputs = variables.iter().positions(|each| each.role == Role::Input).collect_vec();
        if !inputs.is_empty()
            && let Completion::Found(found) = Stepper::new(catalog, Engine::Auto).complete(&call, &[])
        {
            inputs.into_iter().for_each(|slot| call.values[slot] = found.get(&variables[slot].var).cloned());
        }
        call.into()
    }
}

impl From<Call> for Stimulus {
    fn from(call: Call) -> Stimulus {
        Stimulus { call, carriers: Vec::new() }
    }
}

pub struct Protocol<'c> {
    pub catalog: &'c Catalog<'c>,
    messages: Messages<'c>,
    /// For the model's operations, and then the initialisation.
    encoders: Vec<Encoder>,
}

impl<'c> Protocol<'c> {
    pub fn new(catalog: &'c Catalog<'c>, options: &LogOptions) -> Result<Protocol<'c>> {
        let encoder = |op| Encoder::new(catalog.model().spec(), catalog.operation(op), Style::default());
        let encoders = (0..=catalog.init()).map(encoder).collect();
        Ok(Protocol { catalog, messages: Messages::new(catalog, options)?, encoders })
    }

    pub fn is_init(&self, stimulus: &Stimulus) -> bool {
        stimulus.call.op == self.catalog.init()
    }

    pub fn variables(&self, op: OpId) -> &'c [Variable] {
        &self.catalog.operation(op).variables
    }

    /// One line of JSON, with its ending.
    pub fn line(&self, stimulus: &Stimulus) -> String {
        self.encode(&stimulus.call, &stimulus.carriers).to_json() + "\n"
    }

    /// The row of a call that has no answer.
    pub fn unanswered(&self, stimulus: &Stimulus) -> Row {
        let row = Row::of(stimulus.call.op, stimulus.call.values.clone());
        Row { starts_run: self.is_init(stimulus), carriers: stimulus.carriers.clone(), ..row }
    }

    /// The call and its answer as one row, which has just one call.
    pub fn read(&self, stimulus: &Stimulus, answer: &str) -> Result<Row, Fault> {
        let nonsense =
            |what: &str| Cause::Nonsense.because(format!("{what}; the answer was `{}`", excerpt(answer)));
        let mut row = self.messages.read(stimulus.call.op, answer);
        let call = match row.calls.as_deref_mut() {
            Ok([call]) if call.op == stimulus.call.op => call,
            Ok(_) => return Err(nonsense("the answer names another operation")),
            Err(cause) => return Err(nonsense(cause)),
        };
        for (slot, sent) in stimulus.call.values.iter().enumerate().filter(|(_, sent)| sent.is_some()) {
            if call.values[slot].is_some() && call.values[slot] != *sent {
                let name = &self.variables(call.op)[slot].var.name;
                return Err(nonsense(&format!("`{name}` is not as it was sent (a result ends in ' or !)")));
            }
            call.values[slot].clone_from(sent);
        }
        if row.starts_run && row.refused {
            return Err(nonsense("the program refused to start a run"));
        }
        row.carriers.extend_from_slice(&stimulus.carriers);
        Ok(Row { trace: None, implied: false, ..row })
    }

    /// The keys of the answers so far that mean nothing in the spec.
    pub fn unknown_keys(&self) -> Vec<String> {
        self.messages.unknown_columns()
    }

    /// A row that [`read`](Self::read) or [`unanswered`](Self::unanswered) gave, for a log.
    pub fn record(&self, row: &Row) -> Record {
        let mut record = self.encode(call_of(row), &row.carriers);
        if row.refused {
            record.append("_refused", "true");
        }
        record
    }

    /// The same as a row of a suite, which is injected when it is replayed.
    pub fn single_step(&self, row: &Row) -> Record {
        let mut record = self.record(row);
        record.prepend("_id", record.id(self.name(call_of(row).op)));
        record
    }

    /// The same for people.
    pub fn step(&self, row: &Row, is_answered: bool) -> Step {
        let call = call_of(row);
        let values = self.variables(call.op).iter().zip(&call.values);
        let values: Assignment =
            values.filter_map(|(each, value)| Some((each.var.clone(), value.clone()?))).collect();
        let show = |is_result: bool| {
            let variables = self.variables(call.op).iter().filter(|each| each.role.is_result() == is_result);
            self.catalog.model().example(variables.sorted_by_key(|each| each.role == Role::After), &values)
        };
        let answer = is_answered.then(|| if row.refused { "refused".into() } else { show(true) });
        Step { op: self.name(call.op).into(), given: show(false), answer }
    }

    fn encode(&self, call: &Call, carriers: &[(Var, Value)]) -> Record {
        let mut record = self.encoders[call.op].record_of(&call.values, carriers);
        record.prepend("_op", self.name(call.op));
        record
    }

    fn name(&self, op: OpId) -> &str {
        if op == self.catalog.init() { INIT } else { self.catalog.name(op) }
    }
}

/// The call of a row that a [`Protocol`] made.
pub fn call_of(row: &Row) -> &Call {
    row.calls.iter().flatten().next().expect("the protocol gives a row one call")
}
