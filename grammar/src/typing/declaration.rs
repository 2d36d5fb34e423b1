//! Declarations: the signatures that they make, and their characteristic tuples.

use super::context::{Context, explained, spelling};
use super::ty::Ty;
use super::typed::{Declaration, Expr, ExprKind, Signature, Text};
use crate::core::Name;
use crate::source::Span;
use crate::syntax::ast::{self, Ident};

/// One part of a characteristic tuple.
pub enum Characteristic {
    Variable(Name, Ty),
    /// An included schema's signature before decoration, and the strokes.
    Binding(Signature, Name),
}

impl Context<'_> {
    pub fn text(&mut self, text: &ast::SchemaText) -> (Text, Vec<Characteristic>) {
        let outer = self.declaring.len();
        self.declaring.extend(declared_names(text).map(|name| name.text.clone()));
        let (mut signature, mut characteristic) = (Signature::default(), Vec::new());
        let declarations = text.declarations.iter();
        let declarations =
            declarations.map(|it| self.declaration(it, &mut signature, &mut characteristic)).collect();
        self.declaring.truncate(outer);
        let predicate =
            text.predicate.as_ref().map(|it| self.scoped(&signature, |context| context.predicate(it)));
        (Text { signature, declarations, predicate }, characteristic)
    }

    fn declaration(
        &mut self,
        declaration: &ast::Declaration,
        signature: &mut Signature,
        characteristic: &mut Vec<Characteristic>,
    ) -> Declaration {
        let mut declare = |context: &mut Self, name: &Ident, ty: &Ty| {
            context.add_component(signature, &name.text, ty, name.span);
            characteristic.push(Characteristic::Variable(name.text.clone(), ty.clone()));
        };
        match declaration {
            ast::Declaration::Variables { names, set } => {
                let set = self.expression(set);
                let ty = self.element(&set, "what follows `:` in a declaration");
                names.iter().for_each(|name| declare(self, name, &ty));
                Declaration::Variables(names.iter().map(|name| (name.text.clone(), name.span)).collect(), set)
            }
            ast::Declaration::Equal { name, value } => {
                let value = self.expression(value);
                declare(self, name, &value.ty);
                Declaration::Equal(name.text.clone(), name.span, value)
            }
            ast::Declaration::Include(term) => {
                let (schema, strokes) = self.undecorated(term);
                characteristic.push(Characteristic::Binding(schema.signature.clone(), strokes.clone()));
                let schema = if strokes.is_empty() { schema } else { schema.decorated(&strokes, term.span) };
                self.merge(signature, &schema.signature, term.span);
                Declaration::Include(schema)
            }
        }
    }

    /// Adds a component, which may be there already with the same type.
    pub fn add_component(&mut self, signature: &mut Signature, name: &Name, ty: &Ty, span: Span) {
        match signature.components.get_mut(name) {
            None => drop(signature.components.insert(name.clone(), ty.clone())),
            Some(earlier) if earlier.unify(ty) => {}
            Some(earlier) => {
                let message = format!("`{}` is declared with two types", spelling(name));
                *earlier =
                    self.fail(explained(span, message, format!("expected `{earlier}`, found `{ty}`"))).ty;
            }
        }
    }

    pub fn merge(&mut self, signature: &mut Signature, other: &Signature, span: Span) {
        signature.incomplete |= other.incomplete;
        for (name, ty) in &other.components {
            self.add_component(signature, name, ty, span);
        }
    }

    /// The declarations must be in scope.
    pub fn characteristic_tuple(&mut self, parts: &[Characteristic], span: Span) -> Expr {
        let parts = parts.iter().map(|part| match part {
            Characteristic::Variable(name, ty) => {
                Expr { kind: ExprKind::Local(name.clone()), ty: ty.clone(), span }
            }
            Characteristic::Binding(signature, strokes) => self.theta(signature, strokes, span),
        });
        Expr::tuple(parts.collect(), span)
    }

    /// The binding of a signature's components to the decorated variables in scope.
    pub fn theta(&mut self, signature: &Signature, strokes: &str, span: Span) -> Expr {
        let fields = self.components(signature, strokes, span);
        if signature.incomplete { Expr::error(span) } else { Expr::record(fields, span) }
    }
}

/// The names that a text declares itself, rather than by including a schema.
pub fn declared_names(text: &ast::SchemaText) -> impl Iterator<Item = &Ident> {
    text.declarations.iter().flat_map(|declaration| match declaration {
        ast::Declaration::Variables { names, .. } => names.as_slice(),
        ast::Declaration::Equal { name, .. } => std::slice::from_ref(name),
        ast::Declaration::Include(_) => &[],
    })
}
