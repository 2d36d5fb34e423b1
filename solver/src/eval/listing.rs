//! Expressions that search a lazy set: its value as a whole, its only element, a few of its elements.

use std::ops::ControlFlow;

use zoracle_grammar::core::{Binder, Kind, Op, Scope, Term};

use super::code::{Operand, defined};
use super::compiler::Compiler;
use super::frame::{Eval, Frame, Halt, MAX_LISTED};
use super::lazy::{element_type, has_value, is_infinite};
use super::plan::Steps;
use crate::Value;

/// A search for the elements of a set, which may meet each more than once.
struct Elements {
    steps: Steps,
    element: Operand,
}

impl Compiler {
    /// The value of the set `term`, which equals the lazy set `form`: listed, or else by its term.
    pub fn listing(&mut self, term: &Term, form: &Term) -> Operand {
        let (is_defined, open, form) = (self.test(&has_value(form), true), self.open(term), form.clone());
        let is_endless = is_infinite(&form);
        let (selection, lambda) = (self.incremental_set(&form), self.lambda(&form));
        let elements = self.defer(move |compiler| compiler.elements(&form));
        let whole = move |frame: &mut Frame| {
            if !is_defined(frame)? {
                return Err(Halt::Undefined);
            }
            if let Some(total) = lambda.as_ref().and_then(|lambda| lambda.value(frame)) {
                return Ok(total);
            }
            let mut found = Vec::new();
            let collect = |_: &mut Frame, element| {
                found.push(element);
                ControlFlow::Continue(())
            };
            if !is_endless && elements.get().each(frame, false, collect).is_ok() {
                return Ok(Value::set(found));
            }
            if frame.is_exhausted() {
                return Err(Halt::Unknown);
            }
            open.replanned(frame).unwrap_or_else(|| open.unlisted(frame))
        };
        match selection {
            Some(selection) => self.computed(term, move |frame| selection.value(frame, &whole)),
            None => self.computed(term, whole),
        }
    }

    /// `The` or `Choose` of a lazy set.
    pub fn selection(&mut self, term: &Term, op: Op, set: &Term) -> Operand {
        let (elements, ty) = (self.elements(set), term.ty().clone());
        self.computed(term, move |frame| {
            let (mut first, mut is_unique) = (None, Ok(true));
            let searched = elements.each(frame, true, |frame, element| {
                match &first {
                    None => first = Some(element),
                    Some(first) => is_unique = frame.equal(first, &element, &ty),
                }
                if op == Op::The && is_unique == Ok(true) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            });
            if is_unique? { searched.and(first.ok_or(Halt::Undefined)) } else { Err(Halt::Undefined) }
        })
    }

    /// `min set` for a lazy set of naturals. If it cannot be listed, the numbers are tried in turn.
    pub fn least(&mut self, term: &Term, set: &Term) -> Operand {
        let (whole, member, general) =
            (self.operand(set), self.member(set, &[]), self.defer_toolkit(term, Op::Min));
        self.computed(term, move |frame| {
            if whole.value(frame)?.is_unlisted() {
                for number in (0..MAX_LISTED as i64).map(Value::Int) {
                    frame.step()?;
                    if member.has(&number, frame)? {
                        return Ok(number);
                    }
                }
            }
            general.get().value(frame)
        })
    }

    /// A few of the elements of a lazy set.
    pub fn sample(&mut self, set: &Term) -> Operand {
        let elements = self.elements(set);
        self.computed(set, move |frame| {
            let mut found = Vec::new();
            let _partial = elements.each(frame, true, |_, element| {
                found.push(element);
                if found.len() < 4 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            Ok(Value::set(found))
        })
    }

    fn elements(&mut self, set: &Term) -> Elements {
        let Scope { vars, guard, body } = match set.kind() {
            Kind::Bind(Binder::Set, scope) => self.declare(scope),
            _ => {
                let var = self.fresh("element", element_type(set.ty()));
                Scope { guard: Term::var(&var).member_of(set), body: Term::var(&var), vars: vec![var] }
            }
        };
        let wanted = vars.iter().filter(|var| body.mentions(var)).cloned().collect();
        Elements { steps: self.plan(guard, vars, wanted), element: self.operand(&body) }
    }
}

impl Elements {
    /// Succeeds if `visit` stopped the search or saw every element.
    fn each(
        &self,
        frame: &mut Frame,
        guess: bool,
        mut visit: impl FnMut(&mut Frame, Value) -> ControlFlow<()>,
    ) -> Eval<()> {
        let mut unknown = Ok(());
        let stopped =
            self.steps.search(frame, guess, &mut |frame| match defined(self.element.value(frame)) {
                Ok(Some(element)) => visit(frame, element),
                Ok(None) => ControlFlow::Continue(()),
                Err(halt) => {
                    unknown = Err(halt);
                    ControlFlow::Break(())
                }
            });
        stopped.and(unknown)
    }
}
