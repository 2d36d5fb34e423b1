//! Lowering a schema to its predicate, given a value for each of its components.

use super::expression::quantified;
use super::{Lowering, is_closed};
use crate::core::{Binder, Label, Name, Op, Term};
use crate::natives::is_whole;
use crate::source::Span;
use crate::typing::Meaning;
use crate::typing::typed::{Declaration, Id, Schema, SchemaKind, Signature, Text};

/// Values for a signature's components, in its order.
#[derive(Clone, Copy)]
struct Values<'v>(&'v Signature, &'v [Term]);

impl Values<'_> {
    fn get(&self, name: &str) -> Option<&Term> {
        self.0.components.get_index_of(name).map(|index| &self.1[index])
    }

    /// The values of these names, which must all be components.
    fn of<'n>(&self, names: impl IntoIterator<Item = &'n Name>) -> Vec<Term> {
        names
            .into_iter()
            .map(|name| self.1[self.0.components.get_index_of(name).expect("a component")].clone())
            .collect()
    }

    fn binding(&self) -> Term {
        Term::record(self.0.names().cloned().zip(self.1.iter().cloned()).collect())
    }

    /// The decoration under which the components appear, judged by the first that has kept its name.
    fn strokes(&self) -> Name {
        let strokes = self.0.names().zip(self.1).find_map(|(name, value)| {
            let strokes = value.as_var()?.name.strip_prefix(name.as_str())?;
            strokes.chars().all(crate::syntax::ast::is_stroke).then_some(strokes)
        });
        strokes.unwrap_or_default().into()
    }

    /// Conjuncts marked as those of the schema of this name.
    fn named(&self, name: &Name, conjuncts: Vec<Term>) -> Term {
        let label = Label::Schema { name: name.clone(), strokes: self.strokes() };
        Term::pred(Op::And, conjuncts).labelled(Some(label))
    }
}

impl Lowering<'_> {
    pub(super) fn schema(&mut self, schema: &Schema, values: &[Term]) -> Term {
        let own = Values(&schema.signature, values);
        let span = self.place(schema.span);
        let predicate = match &schema.kind {
            SchemaKind::Named(id, actuals) => {
                let actuals = self.expressions(actuals);
                self.named_schema(*id, actuals, values)
            }
            SchemaKind::Set(set) => own.binding().member_of(&self.expression(set)),
            SchemaKind::Text(text) => Term::pred(Op::And, self.text(text, values)),
            SchemaKind::Rename(operand, names) => self.schema(operand, &own.of(names)),
            SchemaKind::Change { name, state, unchanged } => {
                own.named(name, self.change(state, *unchanged, own, span))
            }
            SchemaKind::Connect(op, operands) => Term::pred(
                *op,
                operands.iter().map(|operand| self.schema(operand, &own.of(operand.signature.names()))),
            ),
            SchemaKind::Hide(operand) => self.hide(operand, own),
            SchemaKind::Quantify(binder, text, body) => {
                let (vars, bound) = self.fresh_components(&text.signature, values);
                let guard = Term::and(self.text(text, &bound));
                let inner = Values(&text.signature, &bound);
                let all: Vec<Term> = body
                    .signature
                    .names()
                    .filter_map(|name| inner.get(name).or(own.get(name)))
                    .cloned()
                    .collect();
                let body =
                    self.with_components(&text.signature, &bound, |lowering| lowering.schema(body, &all));
                quantified(*binder, vars, guard, body)
            }
        };
        predicate.at(span)
    }

    pub(super) fn named_schema(&mut self, id: Id, actuals: Vec<Term>, values: &[Term]) -> Term {
        let key = (id, actuals, values.to_vec());
        if let Some(known) = self.schemas.get(&key) {
            return known.clone();
        }
        let definition = self.environment.get(id);
        let Meaning::Schema { body, .. } = &definition.meaning else {
            unreachable!("only a schema is named as one")
        };
        if key.1.iter().all(is_closed) {
            self.instances.entry(id).or_insert_with(|| key.1.clone());
        }
        let predicate = self.inside(id, &key.1, |lowering| lowering.schema(body, values));
        let predicate = Values(&body.signature, values).named(&definition.name, own_conjuncts(predicate));
        self.schemas.insert(key, predicate.clone());
        predicate
    }

    fn change(&mut self, state: &Schema, unchanged: bool, own: Values, span: Span) -> Vec<Term> {
        let primed: Vec<Name> = state.signature.names().map(|name| name.clone() + "'").collect();
        let (before, after) = (own.of(state.signature.names()), own.of(&primed));
        let mut conjuncts = vec![self.schema(state, &before), self.schema(state, &after)];
        if unchanged {
            conjuncts.extend(after.iter().zip(&before).map(|(after, before)| after.equals(before).at(span)));
        }
        conjuncts
    }

    fn hide(&mut self, operand: &Schema, own: Values) -> Term {
        let mut hidden = Vec::new();
        let components = operand.signature.components.iter().map(|(name, ty)| {
            own.get(name).cloned().unwrap_or_else(|| {
                hidden.push(self.fresh(name, ty, own.1));
                Term::var(&hidden[hidden.len() - 1])
            })
        });
        let values: Vec<Term> = components.collect();
        self.schema(operand, &values).hiding(&hidden)
    }

    /// The conjuncts of a text. Its declared sets are outside the scope of its components.
    pub(super) fn text(&mut self, text: &Text, values: &[Term]) -> Vec<Term> {
        let own = Values(&text.signature, values);
        let mut conjuncts = Vec::new();
        for declaration in &text.declarations {
            match declaration {
                Declaration::Variables(names, written) => {
                    let set = self.expression(written);
                    if self.frame.in_toolkit && is_whole(&set) {
                        continue;
                    }
                    for (value, (_, span)) in own.of(names.iter().map(|(name, _)| name)).iter().zip(names) {
                        let declared = value.member_of(&set).at(self.place(span.to(written.span)));
                        conjuncts.push(declared.labelled(Some(Label::Declaration)));
                    }
                }
                Declaration::Equal(name, span, value) => {
                    let equation = own.of([name])[0].equals(&self.expression(value));
                    conjuncts.push(equation.at(self.place(span.to(value.span))));
                }
                Declaration::Include(schema) => {
                    conjuncts.push(self.schema(schema, &own.of(schema.signature.names())))
                }
            }
        }
        if let Some(predicate) = &text.predicate {
            let predicate =
                self.with_components(&text.signature, values, |lowering| lowering.expression(predicate));
            conjuncts.extend(own_conjuncts(predicate));
        }
        conjuncts
    }

    /// A schema as a set.
    pub(super) fn bindings(&mut self, schema: &Schema) -> Term {
        let name = match &schema.kind {
            SchemaKind::Set(set) => return self.expression(set),
            SchemaKind::Named(id, actuals) if actuals.is_empty() => Some(*id),
            _ => None,
        };
        let build = |lowering: &mut Self| {
            let (vars, values) = lowering.fresh_components(&schema.signature, &[]);
            let predicate = lowering.schema(schema, &values);
            Term::bind(Binder::Set, vars, predicate, Values(&schema.signature, &values).binding())
        };
        let Some(id) = name else { return build(self) };
        if let Some(known) = self.globals.get(&(id, Vec::new())) {
            return known.clone();
        }
        let set = self.inside(id, &[], build);
        let set = self.named(id, &[], set);
        self.globals.insert((id, Vec::new()), set.clone());
        set
    }
}

/// The operands of a conjunction that is no named schema's, or else the predicate itself.
fn own_conjuncts(predicate: Term) -> Vec<Term> {
    match predicate.as_op() {
        Some((Op::And, conjuncts)) if predicate.label().is_none() => conjuncts.to_vec(),
        _ => vec![predicate],
    }
}
