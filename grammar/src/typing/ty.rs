//! Types while they are being inferred: the core's, with formal parameters and unknowns.

use std::cell::Cell;
use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::core::{Name, Type};

#[derive(Clone, Debug)]
pub enum Ty {
    /// `Bool`, `Int`, a given set or a free type.
    Basic(Type),
    /// A generic definition's formal parameter.
    Formal(Name),
    Set(Arc<Ty>),
    Tuple(Arc<[Ty]>),
    /// The fields are sorted by name.
    Record(Arc<[(Name, Ty)]>),
    /// A type to be inferred. Unification sets it, once.
    Unknown(Arc<OnceLock<Ty>>),
    /// The type of what has been reported as wrong. It agrees with all, so that no error cascades.
    Error,
}

impl Ty {
    pub const BOOL: Ty = Ty::Basic(Type::Bool);
    pub const INT: Ty = Ty::Basic(Type::Int);

    pub fn set(element: Ty) -> Ty {
        Ty::Set(Arc::new(element))
    }

    pub fn pair(left: Ty, right: Ty) -> Ty {
        Ty::Tuple(Arc::new([left, right]))
    }

    pub fn relation(left: Ty, right: Ty) -> Ty {
        Ty::set(Ty::pair(left, right))
    }

    pub fn record(fields: impl IntoIterator<Item = (Name, Ty)>) -> Ty {
        let mut fields: Vec<_> = fields.into_iter().collect();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Ty::Record(fields.into())
    }

    /// The type itself or, for an unknown that has been inferred, what it stands for.
    pub fn resolved(&self) -> &Ty {
        let mut ty = self;
        while let Ty::Unknown(cell) = ty
            && let Some(inferred) = cell.get()
        {
            ty = inferred;
        }
        ty
    }

    pub fn element(&self) -> Option<&Ty> {
        match self.resolved() {
            Ty::Set(element) => Some(element.resolved()),
            _ => None,
        }
    }

    /// Makes the two types equal, if they can be. After a failure some unknowns may have been set.
    pub fn unify(&self, other: &Ty) -> bool {
        match (self.resolved(), other.resolved()) {
            (Ty::Unknown(a), Ty::Unknown(b)) if Arc::ptr_eq(a, b) => true,
            (Ty::Unknown(cell), ty) | (ty, Ty::Unknown(cell)) => {
                let cyclic = ty.has(&|part| matches!(part, Ty::Unknown(inner) if Arc::ptr_eq(cell, inner)));
                !cyclic && cell.set(ty.clone()).is_ok()
            }
            (Ty::Error, ty) | (ty, Ty::Error) => {
                ty.spoil();
                true
            }
            (Ty::Basic(a), Ty::Basic(b)) => a == b,
            (Ty::Formal(a), Ty::Formal(b)) => a == b,
            (Ty::Set(a), Ty::Set(b)) => Arc::ptr_eq(a, b) || a.unify(b),
            (Ty::Tuple(a), Ty::Tuple(b)) => a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| a.unify(b)),
            (Ty::Record(a), Ty::Record(b)) => {
                Arc::ptr_eq(a, b)
                    || (a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| a.0 == b.0 && a.1.unify(&b.1)))
            }
            _ => false,
        }
    }

    /// Makes each unknown an error, as what would have determined it is one.
    fn spoil(&self) {
        self.has(&|part| matches!(part, Ty::Unknown(cell) if cell.set(Ty::Error).is_err()));
    }

    pub fn is_determined(&self) -> bool {
        !self.has(&|part| matches!(part, Ty::Unknown(_)))
    }

    /// Whether more than `limit` basic types occur in it, counting each occurrence.
    pub fn exceeds(&self, limit: usize) -> bool {
        let count = Cell::new(0);
        self.has(&|_| count.replace(count.get() + 1) >= limit)
    }

    fn has(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        match self.resolved() {
            Ty::Set(element) => element.has(test),
            Ty::Tuple(parts) => parts.iter().any(|part| part.has(test)),
            Ty::Record(fields) => fields.iter().any(|(_, ty)| ty.has(test)),
            leaf => test(leaf),
        }
    }

    /// This type with each formal parameter replaced by its actual one.
    pub fn instance(&self, actuals: &[(Name, Ty)]) -> Ty {
        match self.resolved() {
            ty if actuals.is_empty() => ty.clone(),
            Ty::Formal(name) => actual(actuals, name).unwrap_or(self).clone(),
            Ty::Set(element) => Ty::set(element.instance(actuals)),
            Ty::Tuple(parts) => Ty::Tuple(parts.iter().map(|part| part.instance(actuals)).collect()),
            Ty::Record(fields) => {
                Ty::Record(fields.iter().map(|(name, ty)| (name.clone(), ty.instance(actuals))).collect())
            }
            leaf => leaf.clone(),
        }
    }

    /// The core's type. A formal with no actual becomes a given set, and what is unknown one named `?`.
    pub fn to_core(&self, actuals: &[(Name, Type)]) -> Type {
        match self.resolved() {
            Ty::Basic(ty) => ty.clone(),
            Ty::Formal(name) => actual(actuals, name).cloned().unwrap_or_else(|| Type::Given(name.clone())),
            Ty::Set(element) => Type::set(element.to_core(actuals)),
            Ty::Tuple(parts) => Type::Tuple(parts.iter().map(|part| part.to_core(actuals)).collect()),
            Ty::Record(fields) => {
                Type::Record(fields.iter().map(|(name, ty)| (name.clone(), ty.to_core(actuals))).collect())
            }
            Ty::Unknown(_) | Ty::Error => Type::Given("?".into()),
        }
    }

    /// What a formal parameter stands for in `instance`, which is an instance of this type.
    pub fn formal_in<'a>(&self, formal: &Name, instance: &'a Type) -> Option<&'a Type> {
        match self.resolved() {
            Ty::Formal(name) => (name == formal).then_some(instance),
            Ty::Set(element) => element.formal_in(formal, instance.element()?),
            Ty::Tuple(parts) => {
                parts.iter().zip(instance.parts()).find_map(|(part, ty)| part.formal_in(formal, ty))
            }
            _ => None,
        }
    }
}

fn actual<'a, T>(actuals: &'a [(Name, T)], formal: &Name) -> Option<&'a T> {
    actuals.iter().find(|(name, _)| name == formal).map(|(_, actual)| actual)
}

impl From<&Type> for Ty {
    fn from(ty: &Type) -> Ty {
        match ty {
            Type::Set(element) => Ty::set(Ty::from(&**element)),
            Type::Tuple(parts) => Ty::Tuple(parts.iter().map(Ty::from).collect()),
            Type::Record(fields) => {
                Ty::Record(fields.iter().map(|(name, ty)| (name.clone(), Ty::from(ty))).collect())
            }
            basic => Ty::Basic(basic.clone()),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_core(&[]).fmt(f)
    }
}
