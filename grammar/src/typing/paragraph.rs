//! Checking one paragraph, against the definitions that have been checked so far.

use std::sync::Arc;

use itertools::Itertools;

use super::context::Context;
use super::environment::{Meaning, Statement};
use super::ty::Ty;
use super::typed::{ExprKind, Signature, Text};
use crate::core::Name;
use crate::source::Span;
use crate::syntax::ast::{Declaration, DefinitionForm, FreeType, Ident, Paragraph, ParagraphKind, Term};

/// What a paragraph adds to the environment.
#[derive(Default)]
pub struct Checked {
    pub formals: Vec<Name>,
    pub definitions: Vec<(Ident, Ty, Meaning)>,
    /// An axiomatic box that is not generic. Its constants are the `definitions`.
    pub axioms: Option<Arc<Text>>,
    pub statement: Option<Statement>,
}

impl Context<'_> {
    pub fn paragraph(&mut self, paragraph: &Paragraph) -> Checked {
        let formals = match &paragraph.kind {
            ParagraphKind::Axiomatic { formals, .. }
            | ParagraphKind::Definition { formals, .. }
            | ParagraphKind::Conjecture { formals, .. } => formals.as_slice(),
            _ => &[],
        };
        self.require_distinct(formals.iter(), "a generic parameter");
        let formals: Vec<Name> = formals.iter().map(|formal| formal.text.clone()).collect();
        let sets: Signature =
            formals.iter().map(|name| (name.clone(), Ty::set(Ty::Formal(name.clone())))).collect();
        let mut checked = Checked { formals, ..Checked::default() };
        self.scoped(&sets, |context| context.contents(paragraph, &mut checked));
        checked
    }

    fn contents(&mut self, paragraph: &Paragraph, checked: &mut Checked) {
        let span = paragraph.span;
        match &paragraph.kind {
            ParagraphKind::Section { .. } | ParagraphKind::Given(_) | ParagraphKind::Error { .. } => {}
            ParagraphKind::FreeTypes(types) => types.iter().for_each(|free| self.constructors(free, checked)),
            ParagraphKind::Definition { name, body, form, .. } => {
                self.is_spiveys = *form == DefinitionForm::Defs;
                checked.definitions.push(self.definition(name, body, *form));
            }
            ParagraphKind::Axiomatic { text, .. } => match (text.declarations.as_slice(), &text.predicate) {
                ([Declaration::Equal { name, value }], None) => {
                    checked.definitions.push(self.definition(name, value, DefinitionForm::Equals));
                }
                _ => {
                    let (text, _) = self.text(text);
                    self.constants(Arc::new(text), span, checked);
                }
            },
            ParagraphKind::Constraint(predicate) => {
                checked.statement = Some(Statement::Constraint(self.predicate(predicate)));
            }
            ParagraphKind::Conjecture { predicate, .. } => {
                let (formals, predicate) = (checked.formals.clone(), self.predicate(predicate));
                checked.statement = Some(Statement::Conjecture { formals, predicate, span });
            }
        }
    }

    fn constructors(&mut self, free: &FreeType, checked: &mut Checked) {
        let carrier = self.value_of(&free.name, &[], free.name.span);
        let result = carrier.ty.element().cloned().unwrap_or(Ty::Error);
        for (index, branch) in free.branches.iter().enumerate() {
            let Some(argument) = &branch.argument else { continue };
            let set = self.expression(argument);
            let ty = Ty::relation(self.element(&set, "a constructor's argument"), result.clone());
            checked.definitions.push((
                branch.name.clone(),
                ty,
                Meaning::Branch(index as u32, Some(Arc::new(set))),
            ));
        }
    }

    fn definition(&mut self, name: &Ident, body: &Term, form: DefinitionForm) -> (Ident, Ty, Meaning) {
        if form == DefinitionForm::Equals && !self.is_schema(body) {
            let value = self.expression(body);
            if let ExprKind::Text(_) = value.kind {
                self.findings.strings.clear();
                value.ty.unify(&Ty::Formal("string".into()));
            }
            self.findings.implicit.push((name.text.clone(), name.span, value.ty.clone()));
            return (name.clone(), value.ty.clone(), Meaning::Abbreviation(Arc::new(value)));
        }
        let body = Arc::new(self.schema(body));
        let uses = self.findings.uses.iter().unique().cloned().collect();
        (name.clone(), body.signature.set_type(), Meaning::Schema { body, uses })
    }

    fn constants(&mut self, text: Arc<Text>, span: Span, checked: &mut Checked) {
        for (name, ty) in &text.signature.components {
            let name = Ident { text: name.clone(), span };
            checked.definitions.push((name, ty.clone(), Meaning::Constant(text.clone())));
        }
        checked.axioms = checked.formals.is_empty().then_some(text);
    }
}
