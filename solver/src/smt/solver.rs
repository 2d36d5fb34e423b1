//! An incremental Z3 solver: assertions, checks under assumptions, cores and models.

use std::collections::hash_map::Entry;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::time::Duration;

use dashu_int::IBig;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use z3_sys::*;

use super::context::{c_string, text};
use super::translate::Translator;
use super::watchdog::watch;
use super::{Arena, Context, Id, Work};

/// Solves terms of one arena. It costs nothing until the first check that needs Z3.
pub struct Solver {
    translator: Translator,
    purpose: Purpose,
    assertions: Vec<Id>,
    engine: Option<Engine>,
    model: Option<Z3_model>,
    /// Whether linear problems get Z3's full arithmetic too, which settles some that the lighter one does not.
    pub is_thorough: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Formulas whose models are read.
    Witnesses,
    /// No model is kept.
    Proofs,
    /// The same, with quantifiers instantiated from candidate models alone, since matching terms can loop.
    ProofsByModels,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Sat,
    /// These assumptions, by ascending index, contradict the assertions.
    Unsat(Vec<usize>),
    /// The budget ran out, Z3 gave up or Z3 failed.
    Unknown(String),
}

impl Answer {
    pub fn core(self) -> Option<Vec<usize>> {
        if let Answer::Unsat(core) = self { Some(core) } else { None }
    }
}

/// Z3's side of a solver. Like the model, it is a counted reference into the translator's context.
struct Engine {
    raw: Z3_solver,
    /// How many of the assertions it has been given.
    asserted: usize,
    /// For each assumption, a Boolean constant that implies it.
    switches: FxHashMap<Id, Z3_ast>,
    tuning: Tuning,
}

/// The settings that depend on the formulas.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Tuning {
    /// Whether every atom goes to the theories, with no tracking of which ones matter.
    is_eager: bool,
    /// Whether arithmetic goes to Z3's older simplex, which is quicker on small linear problems.
    is_light: bool,
    /// Whether quantifiers are also instantiated from candidate models.
    uses_models: bool,
}

/// Eagerness saves time where there are no quantifiers to instantiate, unless one integer is compared with
/// more numbers than this, as in a large table. Then it costs their square, in work that Z3 does not count.
const MOST_EAGER_COMPARISONS: u32 = 200;

/// To build a candidate model, Z3 doubles a set of instances for each term such as `f(x + 1)` under a
/// quantifier. It neither counts that work nor stops it when interrupted.
const MOST_SHIFTS: u32 = 24;

/// A proof takes at least so many steps for each term. One that cannot afford them is not begun,
/// since Z3 rewrites what it is given before any budget applies.
const STEPS_FOR_A_TERM: u32 = 3;

/// The backstop on time, for the few procedures of Z3 that do not count their steps. It is far
/// longer than a budget takes, so that answers do not depend on the machine's load.
const LONGEST_STEP: Duration = Duration::from_micros(20);
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(5);

impl Solver {
    pub fn new(context: &Context, purpose: Purpose) -> Solver {
        let translator = Translator::new(context);
        Solver { translator, purpose, assertions: Vec::new(), engine: None, model: None, is_thorough: false }
    }

    pub fn assert(&mut self, formula: Id) {
        if formula != Id::TRUE {
            self.assertions.push(formula);
        }
    }

    /// Can the assertions and the assumptions, which are any formulas, all be true? The budget is
    /// in Z3's `rlimit` steps, of which 500,000 take about a tenth of a second.
    pub fn check(&mut self, arena: &Arena, assumptions: &[Id], budget: u32) -> Answer {
        if let Some(index) = assumptions.iter().position(|&assumption| assumption == Id::FALSE) {
            return Answer::Unsat(vec![index]);
        }
        if self.assertions.contains(&Id::FALSE) {
            return Answer::Unsat(Vec::new());
        }
        self.try_check(arena, assumptions, budget).unwrap_or_else(|failure| {
            self.restart();
            Answer::Unknown(failure)
        })
    }

    /// Forgets what Z3 has learnt and all past assumptions, but keeps the assertions.
    pub fn restart(&mut self) {
        if let (Some(engine), Ok(z3)) = (self.engine.take(), self.translator.context.raw()) {
            // SAFETY: this gives up the reference that `start` took.
            unsafe { Z3_solver_dec_ref(z3, engine.raw) }
        }
    }

    /// A formula's value in the model of the latest [`Answer::Sat`], which later answers leave in place.
    pub fn bool(&mut self, arena: &Arena, formula: Id) -> Option<bool> {
        formula.as_bool().or_else(|| {
            let (z3, value) = self.evaluate(arena, formula)?;
            // SAFETY: the value is a term of this context.
            let truth = unsafe { Z3_get_bool_value(z3, value) };
            (truth != Z3_L_UNDEF).then_some(truth == Z3_L_TRUE)
        })
    }

    /// Like [`bool`](Self::bool), for an integer.
    pub fn int(&mut self, arena: &Arena, term: Id) -> Option<IBig> {
        arena.as_int(term).cloned().or_else(|| {
            let (z3, value) = self.evaluate(arena, term)?;
            // SAFETY: the value is a term of this context, and the string is copied at once.
            unsafe { text(Z3_get_numeral_string(z3, value)) }.parse().ok()
        })
    }

    fn evaluate(&mut self, arena: &Arena, term: Id) -> Option<(Z3_context, Z3_ast)> {
        let (model, z3) = (self.model?, self.translator.context.raw().ok()?);
        let (term, mut value) = (self.translator.term(arena, term).ok()?, MaybeUninit::uninit());
        // SAFETY: the model is held, and Z3 writes the value when it returns true.
        unsafe { Z3_model_eval(z3, model, term, true, value.as_mut_ptr()).then(|| (z3, value.assume_init())) }
    }

    fn try_check(&mut self, arena: &Arena, assumptions: &[Id], budget: u32) -> Result<Answer, String> {
        let context = self.translator.context.clone();
        let z3 = context.raw()?;
        if self.purpose != Purpose::Witnesses {
            self.translator.room = (budget / STEPS_FOR_A_TERM) as usize;
        }
        let (solver, switches) = self.prepare(arena, assumptions)?;
        let limit = SHORTEST_TIMEOUT.max(LONGEST_STEP * budget).min(context.meter().time_left());
        // SAFETY: the solver is held and the switches are terms of its context. The core is read
        // before any other object is made, and so needs no reference.
        unsafe {
            let kind = if self.purpose == Purpose::Witnesses { "witness" } else { "proof" };
            context.dump(kind, || {
                // Z3 does not declare a switch whose formula it has found to be true.
                let assertions = text(Z3_solver_to_string(z3, solver));
                let names = switches.iter().map(|&switch| text(Z3_ast_to_string(z3, switch)));
                let assumed = names.filter(|name| assertions.contains(&format!("{name} "))).join(" ");
                format!("{assertions}(check-sat-assuming ({assumed}))\n")
            })?;
            Z3_update_param_value(z3, c"rlimit".as_ptr(), c_string(&budget.to_string()).as_ptr());
            let (answer, is_overdue) = watch(z3, solver, limit, || {
                Z3_solver_check_assumptions(z3, solver, switches.len() as u32, switches.as_ptr())
            });
            let answer = context.checked(Some(answer))?;
            context.meter().set_steps_of_z3(steps_so_far(&context, solver)?);
            match answer {
                Z3_L_TRUE if self.purpose != Purpose::Witnesses => Ok(Answer::Sat),
                Z3_L_TRUE => {
                    self.release_model();
                    let model = context.checked(Z3_solver_get_model(z3, solver))?;
                    Z3_model_inc_ref(z3, model);
                    self.model = Some(model);
                    Ok(Answer::Sat)
                }
                Z3_L_FALSE => {
                    let core = context.checked(Z3_solver_get_unsat_core(z3, solver))?;
                    let core = (0..Z3_ast_vector_size(z3, core)).map(|i| Z3_ast_vector_get(z3, core, i));
                    let indices = core.map(|used| switches.iter().position(|&switch| Some(switch) == used));
                    let indices: Option<Vec<usize>> = indices.sorted().dedup().collect();
                    indices.map(Answer::Unsat).ok_or_else(|| "Z3 gave a core that was not assumed".into())
                }
                _ if is_overdue => {
                    context.meter().count(Work::Interrupting, 1);
                    Ok(Answer::Unknown("the solver ran out of time".into()))
                }
                _ => Ok(Answer::Unknown(reason(&text(Z3_solver_get_reason_unknown(z3, solver))))),
            }
        }
    }

    /// Gives Z3 what it has not yet seen, and returns a switch for each assumption.
    fn prepare(&mut self, arena: &Arena, assumptions: &[Id]) -> Result<(Z3_solver, Vec<Z3_ast>), String> {
        let context = self.translator.context.clone();
        let z3 = context.raw()?;
        let searches = self.purpose == Purpose::Witnesses;
        let tuning = Tuning {
            is_eager: searches && arena.most_comparisons <= MOST_EAGER_COMPARISONS,
            is_light: searches && !arena.is_nonlinear && !self.is_thorough,
            uses_models: arena.shifts <= MOST_SHIFTS,
        };
        if self.engine.as_ref().is_some_and(|engine| engine.tuning != tuning) {
            self.restart();
        }
        let engine = match &mut self.engine {
            Some(engine) => engine,
            none => none.insert(Engine::start(&context, self.purpose, tuning)?),
        };
        let fresh =
            self.assertions[engine.asserted..].iter().map(|&formula| self.translator.term(arena, formula));
        let mut formulas = fresh.collect::<Result<Vec<_>, _>>()?;
        engine.asserted = self.assertions.len();
        // SAFETY (here and below): the solver is held, and the terms are of its context.
        for &assumption in assumptions {
            if let Entry::Vacant(entry) = engine.switches.entry(assumption) {
                let formula = self.translator.term(arena, assumption)?;
                let sort = context.checked(unsafe { Z3_mk_bool_sort(z3) })?;
                let switch =
                    context.checked(unsafe { Z3_mk_const(z3, context.fresh_symbol("case")?, sort) })?;
                formulas.push(context.checked(unsafe { Z3_mk_implies(z3, switch, formula) })?);
                entry.insert(switch);
            }
        }
        // Z3 walks each assertion afresh, so what the formulas share is walked once only if they are one.
        if !formulas.is_empty() {
            let all = context.checked(unsafe { Z3_mk_and(z3, formulas.len() as u32, formulas.as_ptr()) })?;
            unsafe { Z3_solver_assert(z3, engine.raw, all) };
            context.checked(Some(()))?;
        }
        Ok((engine.raw, assumptions.iter().map(|assumption| engine.switches[assumption]).collect()))
    }

    fn release_model(&mut self) {
        if let (Some(model), Ok(z3)) = (self.model.take(), self.translator.context.raw()) {
            // SAFETY: this gives up the reference that was taken when the model was kept.
            unsafe { Z3_model_dec_ref(z3, model) }
        }
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        self.release_model();
        self.restart();
    }
}

impl Engine {
    fn start(context: &Context, purpose: Purpose, tuning: Tuning) -> Result<Engine, String> {
        let z3 = context.raw()?;
        let options = [("ctrl_c", false), ("auto_config", false), ("mbqi", tuning.uses_models)];
        // SAFETY: each object is referenced before the next is made.
        unsafe {
            let raw = context.checked(Z3_mk_simple_solver(z3))?;
            Z3_solver_inc_ref(z3, raw);
            let params = context.checked(Z3_mk_params(z3))?;
            Z3_params_inc_ref(z3, params);
            for (option, value) in
                options.into_iter().chain([("ematching", purpose != Purpose::ProofsByModels)])
            {
                Z3_params_set_bool(z3, params, context.symbol(option)?, value);
            }
            if tuning.is_eager {
                Z3_params_set_uint(z3, params, context.symbol("relevancy")?, 0);
            }
            if tuning.is_light {
                Z3_params_set_uint(z3, params, context.symbol("arith.solver")?, 2);
                Z3_params_set_bool(z3, params, context.symbol("arith.propagate_eqs")?, false);
            }
            Z3_solver_set_params(z3, raw, params);
            let accepted = context.checked(Some(()));
            Z3_params_dec_ref(z3, params);
            accepted.map(|()| Engine { raw, asserted: 0, switches: FxHashMap::default(), tuning })
        }
    }
}

/// The steps that all the solvers of a context have taken.
fn steps_so_far(context: &Context, solver: Z3_solver) -> Result<u64, String> {
    let z3 = context.raw()?;
    // SAFETY: the solver is held, and its statistics are read before any other object is made.
    unsafe {
        let all = context.checked(Z3_solver_get_statistics(z3, solver))?;
        let is_count = |&at: &u32| CStr::from_ptr(Z3_stats_get_key(z3, all, at)) == c"rlimit count";
        Ok(match (0..Z3_stats_size(z3, all)).rev().find(is_count) {
            Some(at) if Z3_stats_is_uint(z3, all, at) => Z3_stats_get_uint_value(z3, all, at).into(),
            Some(at) => Z3_stats_get_double_value(z3, all, at) as u64,
            None => 0,
        })
    }
}

/// Z3's reason for giving up, in words for users.
fn reason(said: &str) -> String {
    match said {
        _ if said.contains("canceled") || said.contains("limit") => "the solver's budget ran out".into(),
        _ if said.contains("quantifiers") => "the solver gave up on a quantifier".into(),
        _ if said.contains("arithmetic") => "the solver gave up on non-linear arithmetic".into(),
        _ => format!("the solver gave up: {said}"),
    }
}
