//! The state of checking one paragraph: its scopes, its unknown types and its errors.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::environment::{Environment, Place};
use super::ty::Ty;
use super::typed::{Expr, Id, Signature};
use crate::core::{Name, Type};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub struct Context<'a> {
    pub environment: &'a Environment,
    pub place: Place,
    /// Whether this is a lone term, which may use the printer's words and leave types undetermined.
    pub lone: bool,
    /// Whether the paragraph is a `≙`, which follows Spivey's rules where ISO's differ.
    pub is_spiveys: bool,
    /// The innermost last.
    pub locals: Vec<(Name, Ty)>,
    /// Whether an error may have hidden a declaration that would be in scope.
    pub incomplete: bool,
    /// The names that the declarations being checked are about to bring into scope.
    pub declaring: Vec<Name>,
    pub nesting: usize,
    pub findings: Findings,
    unknowns: Vec<Ty>,
    hints: FxHashMap<Span, Ty>,
}

/// What one pass over a paragraph found.
#[derive(Default)]
pub struct Findings {
    pub errors: Vec<Diagnostic>,
    /// The definitions that were used but have not been checked yet.
    pub needs: Vec<(Id, Span)>,
    /// The schemas named, each with its decoration.
    pub uses: Vec<(Name, Name)>,
    pub undeclared: Vec<Name>,
    pub depth: usize,
    /// Whether an error reported elsewhere has left something untyped.
    pub tainted: bool,
    /// The generic names used without parameters, each with a type that must be inferred.
    pub implicit: Vec<(Name, Span, Ty)>,
    pub strings: Vec<(Span, Ty)>,
    /// The terms whose form of type was needed before it had been inferred.
    stuck: Vec<(Span, Ty)>,
}

impl<'a> Context<'a> {
    pub fn new(environment: &'a Environment, place: Place) -> Context<'a> {
        Context {
            environment,
            place,
            lone: false,
            is_spiveys: false,
            locals: Vec::new(),
            incomplete: false,
            declaring: Vec::new(),
            nesting: 0,
            findings: Findings::default(),
            unknowns: Vec::new(),
            hints: FxHashMap::default(),
        }
    }

    /// Runs `check`, and again for as long as later text reveals types that earlier text needed.
    /// Every type in the result is determined.
    pub fn infer<T>(mut self, check: impl Fn(&mut Self) -> T) -> (T, Findings) {
        loop {
            let checked = check(&mut self);
            let before = self.hints.len();
            let revealed =
                self.findings.stuck.iter().filter(|(_, ty)| !matches!(ty.resolved(), Ty::Unknown(_)));
            self.hints.extend(revealed.cloned());
            if self.hints.len() == before {
                self.settle();
                return (checked, self.findings);
            }
            self.findings = Findings::default();
        }
    }

    /// Reports what inference left open, and closes it.
    fn settle(&mut self) {
        let is_clean = |findings: &Findings| findings.errors.is_empty() && !findings.tainted;
        if is_clean(&self.findings) {
            self.findings.errors.extend(self.undetermined());
        }
        for (span, ty) in std::mem::take(&mut self.findings.strings) {
            if !may_be_string(&ty) {
                let error = explained(
                    span,
                    "a string is used as what is not in a given set",
                    format!("expected `{ty}`"),
                );
                self.report(error.help(
                    "a string is an element of a given set, such as `[MESSAGE]`, or a sequence of them",
                ));
            }
        }
        let default = if is_clean(&self.findings) { Ty::INT } else { Ty::Error };
        for unknown in &self.unknowns {
            if let Ty::Unknown(_) = unknown.resolved() {
                unknown.unify(&default);
            }
        }
    }

    /// The first place where a type had to be inferred and was not. The others often follow from it.
    fn undetermined(&self) -> Option<Diagnostic> {
        let Findings { stuck, strings, implicit, .. } = &self.findings;
        if let Some((span, _)) = strings.iter().find(|(_, ty)| !ty.is_determined()) {
            let error = Diagnostic::new(*span, "cannot tell which given set this string is in");
            return Some(error.help("compare it with an element of a given set"));
        }
        if let Some((span, _)) = stuck.first() {
            return Some(Diagnostic::new(*span, "cannot infer the type of this expression"));
        }
        let (name, span, _) = implicit.iter().find(|(_, _, ty)| !self.lone && !ty.is_determined())?;
        let error = Diagnostic::new(*span, format!("cannot infer the type of `{}` here", spelling(name)));
        Some(error.help("give the generic parameters, as in `∅[ℤ]`"))
    }

    pub fn unknown(&mut self) -> Ty {
        let unknown = Ty::Unknown(Arc::default());
        self.unknowns.push(unknown.clone());
        unknown
    }

    /// The outermost form of a type, where checking cannot go on without it. It is `Error` if it is
    /// not known yet, and the paragraph is then checked again once it is.
    pub fn form(&mut self, ty: &Ty, span: Span) -> Ty {
        if let Some(hint) = self.hints.get(&span) {
            ty.unify(hint);
        }
        match ty.resolved() {
            Ty::Unknown(_) => {
                self.findings.stuck.push((span, ty.clone()));
                Ty::Error
            }
            known => known.clone(),
        }
    }

    /// Runs `check` with a signature's components in scope.
    pub fn scoped<T>(&mut self, signature: &Signature, check: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, incomplete) = (self.locals.len(), self.incomplete);
        self.locals.extend(signature.components.iter().map(|(name, ty)| (name.clone(), ty.clone())));
        self.incomplete |= signature.incomplete;
        let checked = check(self);
        self.locals.truncate(outer);
        self.incomplete = incomplete;
        checked
    }

    /// Runs `check` one level further down the tree.
    pub fn nested<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.nesting += 1;
        let checked = check(self);
        self.nesting -= 1;
        checked
    }

    pub fn report(&mut self, error: Diagnostic) {
        self.findings.errors.push(error);
    }

    /// Reports an error, and gives what stands in for the faulty term.
    pub fn fail(&mut self, error: Diagnostic) -> Expr {
        let span = error.span();
        self.report(error);
        Expr::error(span)
    }

    /// What stands in for a term whose error is reported elsewhere.
    pub fn excused(&mut self, span: Span) -> Expr {
        self.findings.tainted = true;
        Expr::error(span)
    }

    /// Requires an expression to have a type, and says whether it has.
    pub fn expect(&mut self, found: &Expr, expected: &Ty, message: impl FnOnce() -> String) -> bool {
        let agrees = found.ty.unify(expected);
        if !agrees {
            self.report(explained(
                found.span,
                message(),
                format!("expected `{expected}`, found `{}`", found.ty),
            ));
        }
        agrees
    }

    /// The type of the elements of what must be a set. `role` says what the set is for.
    pub fn element(&mut self, set: &Expr, role: &str) -> Ty {
        match set.ty.resolved() {
            Ty::Set(element) => Ty::clone(element),
            Ty::Error => Ty::Error,
            Ty::Unknown(_) => {
                let element = self.unknown();
                set.ty.unify(&Ty::set(element.clone()));
                element
            }
            other => {
                let found = format!("expected a set, found `{other}`");
                self.fail(explained(set.span, format!("{role} must be a set"), found)).ty
            }
        }
    }
}

/// Whether a type is that of a given set's elements, or of sequences of them.
fn may_be_string(ty: &Ty) -> bool {
    let is_given = |ty: &Ty| matches!(ty.resolved(), Ty::Basic(Type::Given(_)) | Ty::Error | Ty::Unknown(_));
    match ty.element() {
        Some(Ty::Tuple(sides)) => sides.len() == 2 && sides[0].unify(&Ty::INT) && is_given(&sides[1]),
        _ => is_given(ty),
    }
}

/// An error with a few words at its place.
pub fn explained(span: Span, message: impl Into<String>, label: impl Into<String>) -> Diagnostic {
    Diagnostic::new(span, message).label(span, label)
}

/// A name for a message: an operator's without the outer places of its operands.
pub fn spelling(name: &str) -> &str {
    name.trim_start_matches("_ ").trim_end_matches(" _")
}
