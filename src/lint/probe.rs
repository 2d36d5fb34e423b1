//! Asking questions about one operation, and recording what they show.

use itertools::Itertools;
use zoracle_grammar::core::{Term, Var};
use zoracle_grammar::source::Span;
use zoracle_solver::{Assignment, Outcome, Session};

use super::{Remark, Report, Rule, Severity};
use crate::Model;
use crate::domains::terms::{mentions_results, shortened};
use crate::model::{Operation, Role, Variable};

/// The longest example, in characters.
pub(super) const MAX_EXAMPLE: usize = 400;

/// All the questions about an operation get one of so many shares of its allowance.
const SHARES: u64 = 4;

pub(super) struct Probe<'a> {
    pub model: &'a Model,
    pub operation: &'a Operation,
    /// What the context says of the results. The session assumes only the rest.
    pub after: Term,
    pub session: Session,
    pub report: Report,
    /// The branches that this operation was not proved never to take.
    pub live: Vec<Span>,
    /// Whether a question has stayed undecided. From then on, a mere note gets the cheap engines alone.
    is_hard: bool,
}

impl<'a> Probe<'a> {
    pub fn new(model: &'a Model, operation: &'a Operation) -> Probe<'a> {
        let (after, before): (Vec<Term>, Vec<Term>) =
            operation.context.iter().cloned().partition(|fact| mentions_results(operation, fact));
        let known = operation.variables.iter().filter(|variable| !variable.role.is_result());
        let vars: Vec<Var> = known.map(|variable| variable.var.clone()).collect();
        let session =
            Session::new(&model.theory, &vars, &before, &model.solver).within(model.allowance() / SHARES);
        Probe {
            model,
            operation,
            after: Term::and(after),
            session,
            report: Report::default(),
            live: Vec::new(),
            is_hard: false,
        }
    }

    /// The whole predicate, with `body` for the operation's own.
    pub fn step(&self, body: &Term) -> Term {
        Term::and([self.after.clone(), body.clone()])
    }

    /// True where the operation allows no result.
    pub fn refused(&self) -> Term {
        self.step(&self.operation.body).hiding(self.operation.results()).not_true()
    }

    /// Whether the literals are proved never true together.
    pub fn is_impossible(&mut self, rule: Rule, literals: &[Term]) -> bool {
        matches!(self.decide(rule, literals, self.is_hasty(rule)), Outcome::Impossible(_))
    }

    /// Readable values that make the literals true.
    pub fn example(&mut self, rule: Rule, literals: &[Term], wishes: &[Term]) -> Option<Assignment> {
        let Outcome::Witness(any) = self.decide(rule, literals, self.is_hasty(rule)) else { return None };
        Some(if self.is_hasty(rule) { any } else { self.tidied(any, literals, wishes) })
    }

    /// As [`example`](Self::example), for a call that is outside the precondition too.
    pub fn refused_example(&mut self, rule: Rule, literals: &[Term]) -> Option<Assignment> {
        if self.session.refutes(literals) {
            return None;
        }
        // To say that a call has no result takes a quantifier. It is far cheaper to guess one and check it.
        if let Outcome::Witness(any) = self.session.glance(literals)
            && self.is_refused(&any)
        {
            let tidy = self.tidied(any.clone(), literals, &[]);
            return Some(if self.is_refused(&tidy) { tidy } else { any });
        }
        // Over a large operation, the dear engines spend the whole allowance on that quantifier in vain.
        let literals = [literals, &[self.refused()]].concat();
        let is_hasty = self.is_hasty(rule) || self.operation.is_large();
        let Outcome::Witness(any) = self.decide(rule, &literals, is_hasty) else { return None };
        Some(self.tidied(any, &literals, &[]))
    }

    /// The whole predicate, with the constants, the before-state and the inputs at these values.
    pub fn step_from(&self, values: &Assignment) -> Vec<Term> {
        let call = self.operation.variables.iter().filter(|variable| !variable.role.is_result());
        let pins = call.filter_map(|Variable { var, .. }| {
            Some(Term::var(var).equals(&values.get(var)?.to_term(self.model.spec(), &var.ty)))
        });
        pins.chain([self.step(&self.operation.body)]).collect()
    }

    fn is_refused(&mut self, call: &Assignment) -> bool {
        matches!(self.session.glance(&self.step_from(call)), Outcome::Impossible(_))
    }

    fn tidied(&mut self, any: Assignment, literals: &[Term], wishes: &[Term]) -> Assignment {
        self.session.witness(literals, wishes).witness().unwrap_or(any)
    }

    fn is_hasty(&self, rule: Rule) -> bool {
        self.is_hard && rule.severity() == Severity::Note
    }

    fn decide(&mut self, rule: Rule, literals: &[Term], is_hasty: bool) -> Outcome {
        let is_note = rule.severity() == Severity::Note;
        let ask = if is_hasty { Session::glance } else { Session::decide };
        let outcome = ask(&mut self.session, literals);
        if let Outcome::Unknown(reason) = &outcome {
            self.is_hard = true;
            self.report
                .undecided
                .extend((!is_note).then(|| format!("{}, {rule}: {reason}", self.operation.name)));
        }
        outcome
    }

    /// The conjuncts that make impossible literals so, each with its line.
    pub fn clash(&mut self, literals: &[Term]) -> String {
        self.session.explain(literals).iter().map(|term| self.model.cite(term)).join("; ")
    }

    /// The values of the inputs, and of the other variables that are `wanted`. The constants come
    /// last, since a long example is cut.
    pub fn shown(&self, values: &Assignment, wanted: impl Fn(&Variable) -> bool) -> String {
        let shown = self.operation.variables.iter().filter(|each| each.role == Role::Input || wanted(each));
        self.model.example(shown.sorted_by_key(|each| each.role == Role::Constant), values)
    }

    /// The values of the inputs, and of the before-state and constants that decide a call's course.
    pub fn call(&self, values: &Assignment) -> String {
        let is_frame = |conjunct: &Term| {
            conjunct.children().all(|side| side.as_var().is_some())
                && mentions_results(self.operation, conjunct)
        };
        let used = self.operation.body.filter_conjuncts(&|conjunct| !is_frame(conjunct));
        self.shown(values, |variable| {
            !variable.role.is_result()
                && (used.mentions(&variable.var) || self.operation.variables.len() <= 12)
        })
    }

    pub fn text(&self, term: &Term) -> String {
        shortened(term.display(self.model.spec()).to_string(), 120)
    }

    pub fn remark(&mut self, rule: Rule, span: Span, message: String, example: Option<String>) {
        let span = if span.is_nowhere() { self.operation.span } else { span };
        let example = example.filter(|text| !text.is_empty()).map(|text| shortened(text, MAX_EXAMPLE));
        let remark = Remark::new(&self.model.spec().sources, rule, span, message);
        self.report.remarks.push(Remark { op: Some(self.operation.name.to_string()), example, ..remark });
    }

    pub fn has_remarked(&self, rule: Rule) -> bool {
        self.report.remarks.iter().any(|remark| remark.rule == rule)
    }
}
