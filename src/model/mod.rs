//! A spec read as a system: its state, its initialisation and its operations.

mod citation;
mod constants;
mod context;
mod discovery;
mod givens;
mod operation;
mod size;

use std::num::NonZeroU16;
use std::path::Path;
use std::time::Instant;

use itertools::Itertools;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Name, Term};
use zoracle_solver::{Assignment, Session, Settings, Theory};

pub(crate) use self::citation::citations;
use self::context::Invariants;
pub(crate) use self::givens::{limited_sets, sets_within};
pub use self::operation::{Operation, Role, Variable};
use crate::cells::{Codec, Notation};
use crate::threads::on_thread;
use crate::{Result, files};

/// The solver's steps for one stage of the work on an operation, such as splitting it. The operations
/// share those of the spec, within these bounds.
const STEPS_FOR_A_SPEC: u64 = 6_400_000_000;
const STEPS_FOR_AN_OPERATION: (u64, u64) = (100_000_000, 800_000_000);

/// What the user may say about a spec. The default needs nothing.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    pub operations: Vec<String>,
    pub state: Option<String>,
    pub init: Option<String>,
    /// Loose constants, each with the text of its value.
    pub constants: Vec<(String, String)>,
    pub solver: Settings,
    /// How many times the usual work the solver may do on an operation.
    pub effort: Option<NonZeroU16>,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub theory: Theory,
    pub solver: Settings,
    pub effort: u16,
    /// The state schemas of the operations, the most used first.
    pub states: Vec<Name>,
    /// The initialisation of the first state, and of any that share no variable with it, primed.
    pub init: Option<Operation>,
    pub operations: Vec<Operation>,
    invariants: Invariants,
}

impl Model {
    /// Fails on a bad spec, on contradictory axioms, and on options that name what is not there.
    pub fn load(path: &Path, options: &ModelOptions) -> Result<Model> {
        on_thread(|| Model::new(read(path)?, options))
    }

    /// As [`load`](Self::load), for a spec in memory.
    pub fn from_text(text: &str, options: &ModelOptions) -> Result<Model> {
        on_thread(|| Model::new(zoracle_grammar::load_text("spec", text)?, options))
    }

    /// As [`load`](Self::load), for a spec that is already lowered. It runs on the caller's [stack](crate::threads).
    pub fn new(spec: Spec, options: &ModelOptions) -> Result<Model> {
        let theory = constants::resolve(spec, &options.constants, &options.solver)?;
        let found = discovery::discover(theory.spec(), options)?;
        let invariants = Invariants::of(theory.spec(), &found.states);
        let operation = |schema| Operation::new(&theory, &invariants, schema);
        let init = found.init.as_ref().map(operation).transpose()?;
        let operations = found.operations.into_iter().map(operation).try_collect()?;
        let (states, effort) = (found.states, options.effort.map_or(1, NonZeroU16::get));
        Ok(Model { theory, solver: options.solver.clone(), effort, states, init, operations, invariants })
    }

    pub fn spec(&self) -> &Spec {
        self.theory.spec()
    }

    /// The same model, with a solver that gives up at the deadline.
    pub fn until(&self, deadline: Option<Instant>) -> Model {
        Model { solver: Settings { deadline, ..self.solver.clone() }, ..self.clone() }
    }

    /// Any schema as an operation. The error suggests a similar name.
    pub fn operation(&self, name: &str) -> Result<Operation> {
        Operation::new(&self.theory, &self.invariants, discovery::schema(self.spec(), name)?)
    }

    /// Whether a term is a declaration or a state invariant, wherever in a body it stands.
    pub fn is_context(&self, term: &Term) -> bool {
        self.invariants.covers(term)
    }

    /// A solver session over an operation's variables, with its context as the background.
    pub fn session(&self, operation: &Operation) -> Session {
        Session::new(&self.theory, &operation.vars(), &operation.context, &self.solver)
    }

    /// One of so many [`session`](Self::session)s that share an operation's [`allowance`](Self::allowance).
    pub fn session_among(&self, operation: &Operation, sessions: usize) -> Session {
        self.session(operation).within(self.allowance() / sessions.max(1) as u64)
    }

    /// The solver's steps for one stage of the work on one operation.
    pub fn allowance(&self) -> u64 {
        let (least, most) = STEPS_FOR_AN_OPERATION;
        let share = STEPS_FOR_A_SPEC / self.operations.len().next_power_of_two() as u64;
        share.clamp(least, most) * u64::from(self.effort)
    }

    /// A predicate or expression that the user wrote over an operation's variables, expanded.
    pub fn term(&self, operation: &Operation, text: &str) -> Result<Term> {
        let locals = operation.vars().into_iter().filter(|var| !var.is_global()).collect_vec();
        Ok(self.theory.expand(&zoracle_grammar::load_term(self.spec(), &locals, text)?))
    }

    /// The values of some variables for a message, such as `bal = {}, src? = ACCT1`.
    pub fn example<'a>(
        &self,
        variables: impl IntoIterator<Item = &'a Variable>,
        values: &Assignment,
    ) -> String {
        let shown = variables.into_iter().filter_map(|Variable { var, shape, .. }| {
            let text = Codec::new(self.spec(), &var.ty, shape).write(values.get(var)?, Notation::Z);
            Some(format!("{} = {text}", var.name))
        });
        shown.collect_vec().join(", ")
    }

    /// One line that says which state, initialisation and operations were chosen.
    pub fn summary(&self) -> String {
        let listed =
            |names: Vec<&Name>| if names.is_empty() { "none".to_owned() } else { names.iter().join(", ") };
        format!(
            "state: {}; initialisation: {}; operations: {}",
            listed(self.states.iter().collect()),
            listed(self.init.iter().map(|init| &init.name).collect()),
            listed(self.operations.iter().map(|operation| &operation.name).collect()),
        )
    }
}

/// Reads a spec, and keeps any output from overwriting its files, even if it has errors.
pub fn read(path: &Path) -> Result<Spec> {
    let spec = zoracle_grammar::load(path);
    let sources = spec.as_ref().map_or_else(|errors| &errors.sources, |spec| &spec.sources);
    sources.files().iter().for_each(|file| files::protect(Path::new(&file.name)));
    Ok(spec?)
}
