//! The arena's constructors in a form that nests, and quantifiers over whole types.

use std::cell::Ref;

use dashu_int::IBig;
use zoracle_grammar::core::Type;

use super::encoder::Encoder;
use super::values::Val;
use crate::smt::{Arena, Head, Id};

macro_rules! from_arena {
    ($($name:ident($($arg:ident),+))+) => {$(
        pub fn $name(&self, $($arg: Id),+) -> Id {
            self.smt.borrow_mut().$name($($arg),+)
        }
    )+};
}

macro_rules! from_arena_for_lists {
    ($($name:ident)+) => {$(
        pub fn $name(&self, terms: impl IntoIterator<Item = Id>) -> Id {
            let terms: Vec<Id> = terms.into_iter().collect();
            self.smt.borrow_mut().$name(terms)
        }
    )+};
}

impl Encoder {
    from_arena! {
        not(p) implies(p, q) ite(condition, yes, no) eq(a, b) le(a, b) lt(a, b) between(low, x, high)
        neg(a) add(a, b) sub(a, b) mul(a, b) div(a, b) modulo(a, b) max(a, b)
    }

    from_arena_for_lists! { and or sum count }

    pub fn arena(&self) -> Ref<'_, Arena> {
        self.smt.borrow()
    }

    pub fn int(&self, n: impl Into<IBig>) -> Id {
        self.smt.borrow_mut().int(n)
    }

    pub fn small_int(&self, id: Id) -> Option<i32> {
        self.arena().as_int(id)?.try_into().ok()
    }

    /// Two implications, so that each side occurs with a definite polarity.
    pub fn iff(&self, p: Id, q: Id) -> Id {
        self.and([self.implies(p, q), self.implies(q, p)])
    }

    /// `condition ⇒ then()`, where `then` is not built if the condition is plainly false.
    pub fn when(&self, condition: Id, then: impl FnOnce() -> Id) -> Id {
        if condition == Id::FALSE { Id::TRUE } else { self.implies(condition, then()) }
    }

    /// `condition ∨ otherwise()`, where `otherwise` is not built if the condition is plainly true.
    pub fn or_else(&self, condition: Id, otherwise: impl FnOnce() -> Id) -> Id {
        self.when(self.not(condition), otherwise)
    }

    /// `∀ x : ty • body(x)`.
    pub fn every(&self, ty: &Type, body: impl FnOnce(Val) -> Id) -> Id {
        let (outer, mut vars) = (self.depth.get(), Vec::new());
        let value = self.assemble(ty, &mut |sort| {
            let level = self.depth.replace(self.depth.get() + 1);
            vars.push(self.smt.borrow_mut().bound(sort, level));
            vars[vars.len() - 1]
        });
        let formula = self.implies(self.inhabited(ty), body(value));
        self.depth.set(outer);
        let mut in_use = self.arena().unbound(formula).to_vec();
        if !vars.iter().any(|var| in_use.contains(var)) {
            return formula;
        }
        let before = in_use.len();
        let formula = self.pull_quantifiers(formula, &mut in_use);
        vars.retain(|var| in_use[..before].contains(var));
        vars.extend(&in_use[before..]);
        self.smt.borrow_mut().forall(&vars, formula)
    }

    /// `p ∨ ∀ y • q` becomes `p ∨ q`, and `y` joins `vars` unless it is there already. Z3 finds
    /// triggers for one flat quantifier where it finds none for the outer of two.
    fn pull_quantifiers(&self, formula: Id, vars: &mut Vec<Id>) -> Id {
        let (head, args) = self.open(formula);
        match head {
            _ if self.has_links(formula) => formula,
            Head::Or => self.or(args.iter().map(|&arg| self.pull_quantifiers(arg, vars))),
            Head::Forall(count) => {
                let (inner, body) = args.split_at(count as usize);
                if body.len() > 1 || inner.iter().any(|var| vars.contains(var)) {
                    return formula;
                }
                vars.extend(inner);
                body[0]
            }
            _ => formula,
        }
    }

    /// A copy of a term's root, which leaves the arena free to grow.
    pub fn open(&self, id: Id) -> (Head, Vec<Id>) {
        let arena = self.arena();
        (arena.head(id).clone(), arena.args(id).to_vec())
    }
}
