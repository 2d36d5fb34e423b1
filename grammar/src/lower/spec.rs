//! Lowering a whole spec.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lowering, Natives, Target, is_closed};
use crate::core::{Branch, Component, Conjecture, FreeType, Kind, Label, Name, Op, Schema, Term, Type, Var};
use crate::source::Span;
use crate::spec::Spec;
use crate::typing::typed::Id;
use crate::typing::{BOOLEAN, Definition, Environment, Meaning, Statement};

/// Lowers everything that the environment adds to the toolkit.
pub fn lower_spec(environment: &Environment, natives: &Natives) -> Spec {
    let mut lowering = Lowering::new(environment, natives, Target::Growing(Box::default()));
    lowering.basic_types();
    for (_, statement) in &environment.statements {
        lowering.statement(statement);
    }
    lowering.schemas();
    let uses_boolean = lowering.uses_boolean;
    let mut spec = std::mem::take(lowering.growing());
    spec.free_types.retain(|name, _| {
        uses_boolean || name != BOOLEAN || environment.own().any(|(_, own)| own.name == BOOLEAN)
    });
    spec
}

/// Adds constants to a spec, with what is known of them.
pub(super) fn add_constants(spec: &mut Spec, constants: &[Var], predicate: &Term) {
    spec.constants.extend(components(constants, predicate));
    spec.axioms.extend(predicate.conjuncts());
}

impl Lowering<'_> {
    fn growing(&mut self) -> &mut Spec {
        match &mut self.target {
            Target::Growing(spec) => spec,
            Target::Finished(_) => unreachable!("a spec is lowered only once"),
        }
    }

    /// Every branch is named before any declared set is lowered, as those may print one.
    fn basic_types(&mut self) {
        let environment = self.environment;
        let mut constructors = Vec::new();
        for (_, Definition { name, meaning, .. }) in environment.iter() {
            match meaning {
                Meaning::GivenSet => self.growing().given_sets.push(name.clone()),
                Meaning::FreeType(ids) => {
                    let branches = ids
                        .iter()
                        .map(|&id| Branch { name: environment.get(id).name.clone(), argument: None });
                    let free = FreeType { name: name.clone(), branches: branches.collect() };
                    self.growing().free_types.insert(name.clone(), free);
                    constructors.extend(ids.iter().map(|&id| (name, id)));
                }
                _ => {}
            }
        }
        for (name, id) in constructors {
            if let Meaning::Branch(index, Some(set)) = &environment.get(id).meaning {
                let set = self.expression(set);
                self.growing().free_types[name].branches[*index as usize].argument = Some(set);
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Axioms(text, ids) => {
                let values: Vec<Term> = ids.iter().map(|&id| self.global(id, Vec::new())).collect();
                let constants: Vec<Var> = values.iter().filter_map(Term::as_var).cloned().collect();
                let predicate = Term::and(self.text(text, &values));
                add_constants(self.growing(), &constants, &predicate);
            }
            Statement::Constraint(predicate) => {
                let predicate = self.expression(predicate);
                add_constants(self.growing(), &[], &predicate);
            }
            Statement::Conjecture { formals, predicate, span } => {
                let sets = self.as_given_sets(formals);
                let types = formals
                    .iter()
                    .zip(&sets)
                    .filter_map(|(name, set)| Some((name.clone(), set.ty().element()?.clone())));
                self.frame.types = types.collect();
                let predicate = self.term(formals.iter().cloned().zip(sets).collect(), predicate);
                self.frame.types.clear();
                self.growing().conjectures.push(Conjecture { predicate, span: *span });
            }
        }
    }

    /// A generic schema is listed as the others first use it, so it is lowered after its users.
    fn schemas(&mut self) {
        let all = || self.environment.own().filter(|(_, own)| matches!(own.meaning, Meaning::Schema { .. }));
        let plain = all().filter(|(_, own)| own.formals.is_empty());
        let ids: Vec<Id> =
            plain.chain(all().rev().filter(|(_, own)| !own.formals.is_empty())).map(|(id, _)| id).collect();
        let mut schemas: Vec<(Id, Schema)> =
            ids.into_iter().filter_map(|id| Some((id, self.listed_schema(id)?))).collect();
        schemas.sort_by_key(|(id, _)| id.0);
        self.growing().schemas.extend(schemas.into_iter().map(|(_, schema)| (schema.name.clone(), schema)));
    }

    fn listed_schema(&mut self, id: Id) -> Option<Schema> {
        let Definition { name, span, formals, meaning, .. } = self.environment.get(id);
        let Meaning::Schema { body, uses } = meaning else { return None };
        let actuals = self.instances.get(&id).cloned().unwrap_or_else(|| self.as_given_sets(formals));
        let (vars, values) =
            self.inside(id, &actuals, |lowering| lowering.fresh_components(&body.signature, &[]));
        let predicate = self.named_schema(id, actuals, &values).labelled(None).at(body.span);
        let components = components(&vars, &predicate);
        Some(Schema {
            name: name.clone(),
            span: span.to(body.span),
            components,
            predicate,
            uses: uses.clone(),
        })
    }

    /// Formal parameters as given sets of the spec. One whose name is taken gets a longer one.
    fn as_given_sets(&mut self, formals: &[Name]) -> Vec<Term> {
        let sets = formals.iter().map(|formal| {
            let name = self.environment.core_name(formal);
            if !self.spec().given_sets.contains(&name) {
                self.growing().given_sets.push(name.clone());
            }
            Term::carrier(Type::Given(name))
        });
        sets.collect()
    }
}

/// Each variable with its first declaration in a predicate, or else with its whole type.
fn components(vars: &[Var], predicate: &Term) -> Vec<Component> {
    let mut declarations = FxHashMap::default();
    find_declarations(predicate, &mut vars.iter().collect(), &mut FxHashSet::default(), &mut declarations);
    let component = |var: &Var| match declarations.get(var) {
        Some(&(set, span)) => Component { var: var.clone(), declared: set.clone(), span },
        None => {
            Component { var: var.clone(), declared: Term::carrier(var.ty.clone()), span: predicate.span() }
        }
    };
    vars.iter().map(component).collect()
}

/// Moves each variable that the predicate declares from `wanted` to `found`, with its set and place.
fn find_declarations<'t>(
    predicate: &'t Term,
    wanted: &mut FxHashSet<&'t Var>,
    seen: &mut FxHashSet<usize>,
    found: &mut FxHashMap<&'t Var, (&'t Term, Span)>,
) {
    if wanted.is_empty() || *predicate.ty() != Type::Bool {
        return;
    }
    if let (Some(Label::Declaration), Some((Op::In, [member, set]))) = (predicate.label(), predicate.as_op())
    {
        if let Some(var) = member.as_var().filter(|var| is_closed(set) && wanted.remove(var)) {
            found.insert(var, (set, predicate.span()));
        }
    } else if seen.insert(predicate.id()) {
        let bound = if let Kind::Bind(_, scope) = predicate.kind() { scope.vars.as_slice() } else { &[] };
        let shadowed: Vec<&Var> = bound.iter().filter(|var| wanted.remove(var)).collect();
        predicate.children().for_each(|child| find_declarations(child, wanted, seen, found));
        wanted.extend(shadowed);
    }
}
