//! The operations as functions of some language, ready for its templates.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::json::Json;
use super::language::Dialect;
use crate::Model;
use crate::cells::quoted;
use crate::model::{Operation, Role, Variable};

pub struct Interface {
    /// The inputs of the initialisation.
    pub start: Vec<Parameter>,
    pub functions: Vec<Function>,
    /// A line of comment for each thing that an injected call may carry.
    pub state: Vec<String>,
}

pub struct Function {
    /// The operation's name, as a string literal.
    pub key: String,
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// Lines of comment that sketch each input, and each output.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

pub struct Parameter {
    /// The input's name, as a string literal.
    pub key: String,
    pub name: String,
    pub ty: String,
}

impl Interface {
    pub fn new(model: &Model, dialect: &Dialect) -> Interface {
        let (translator, mut taken) = (Translator { model, dialect }, FxHashSet::default());
        let function = |operation: &Operation| Function {
            key: translator.literal(&operation.name),
            name: dialect.identifier(&operation.name, &mut taken),
            parameters: translator.parameters(operation),
            inputs: translator.sketches(operation.with_role(Role::Input)),
            outputs: translator.sketches(operation.with_role(Role::Output)),
        };
        let variables = model.operations.iter().flat_map(|operation| &operation.variables);
        let state = variables.filter(|each| matches!(each.role, Role::Constant | Role::Before));
        Interface {
            start: model.init.iter().flat_map(|init| translator.parameters(init)).collect(),
            functions: model.operations.iter().map(function).collect(),
            state: translator.sketches(state.unique_by(|each| &each.var.name)),
        }
    }
}

struct Translator<'a> {
    model: &'a Model,
    dialect: &'a Dialect,
}

impl Translator<'_> {
    fn parameters(&self, operation: &Operation) -> Vec<Parameter> {
        let mut taken = FxHashSet::default();
        let parameter = |input: &Variable| Parameter {
            key: self.literal(&input.var.name),
            name: self.dialect.identifier(&input.var.name, &mut taken),
            ty: (self.dialect.type_of)(&self.json(input)),
        };
        operation.with_role(Role::Input).map(parameter).collect()
    }

    fn sketches<'v>(&self, variables: impl Iterator<Item = &'v Variable>) -> Vec<String> {
        let sketch = |each: &Variable| format!("{}: {}", quoted(&each.var.name), self.json(each));
        variables.map(|each| (self.dialect.escape)(&sketch(each))).collect()
    }

    fn literal(&self, name: &str) -> String {
        (self.dialect.escape)(&quoted(name))
    }

    fn json(&self, variable: &Variable) -> Json {
        Json::of(self.model.spec(), &variable.var.ty, &variable.shape)
    }
}
