//! Connectives, equality and quantifiers.

use smallvec::SmallVec;

use super::{Arena, Head, Id, Sort};

impl Arena {
    pub fn not(&mut self, p: Id) -> Id {
        match self.head(p) {
            Head::Bool(value) => Id::bool(!value),
            Head::Not => self.args(p)[0],
            _ => self.node(Head::Not, &[p], Sort::Bool),
        }
    }

    pub fn and(&mut self, conjuncts: impl IntoIterator<Item = Id>) -> Id {
        self.junction(Head::And, Id::TRUE, conjuncts.into_iter().collect())
    }

    pub fn or(&mut self, disjuncts: impl IntoIterator<Item = Id>) -> Id {
        self.junction(Head::Or, Id::FALSE, disjuncts.into_iter().collect())
    }

    fn junction(&mut self, head: Head, unit: Id, mut args: SmallVec<[Id; 8]>) -> Id {
        args.retain(|arg| *arg != unit);
        args.sort_unstable();
        args.dedup();
        let decides = |&arg: &Id| match self.head(arg) {
            Head::Bool(_) => true,
            Head::Not => args.binary_search(&self.args(arg)[0]).is_ok(),
            _ => false,
        };
        if args.iter().any(decides) {
            return self.not(unit);
        }
        match args[..] {
            [] => unit,
            [only] => only,
            _ => self.node(head, &args, Sort::Bool),
        }
    }

    pub fn implies(&mut self, p: Id, q: Id) -> Id {
        let unless = self.not(p);
        self.or([unless, q])
    }

    /// `if condition then yes else no`, for branches of any one sort.
    pub fn ite(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        match (self.head(condition), yes.as_bool(), no.as_bool()) {
            _ if yes == no => yes,
            (Head::Bool(true), ..) => yes,
            (Head::Bool(false), ..) => no,
            (Head::Not, ..) => self.ite(self.args(condition)[0], no, yes),
            (_, Some(true), _) => self.or([condition, no]),
            (_, _, Some(false)) => self.and([condition, yes]),
            (_, _, Some(true)) => self.implies(condition, yes),
            (_, Some(false), _) => {
                let otherwise = self.not(condition);
                self.and([otherwise, no])
            }
            _ => self.node(Head::Ite, &[condition, yes, no], self.sort(yes)),
        }
    }

    /// Equality at any one sort, so also equivalence.
    pub fn eq(&mut self, a: Id, b: Id) -> Id {
        let (a, b) = (a.min(b), a.max(b));
        let is_literal = |id| matches!(self.head(id), Head::Int(_) | Head::Member(..));
        match a {
            _ if a == b => Id::TRUE,
            Id::TRUE => b,
            Id::FALSE => self.not(b),
            _ if is_literal(a) && is_literal(b) => Id::FALSE,
            _ => self.node(Head::Eq, &[a, b], Sort::Bool),
        }
    }

    /// Binds [`bound`](Self::bound) variables. Z3 chooses how to instantiate them.
    pub fn forall(&mut self, vars: &[Id], body: Id) -> Id {
        self.forall_matching(vars, body, &[])
    }

    /// Like [`forall`](Self::forall), instantiated wherever a term matches one of the triggers,
    /// each of which is an application that mentions all the variables.
    pub fn forall_matching(&mut self, vars: &[Id], body: Id, triggers: &[Id]) -> Id {
        let mut args: Vec<Id> = vars.iter().filter(|var| self.unbound(body).contains(var)).copied().collect();
        if args.is_empty() {
            return body;
        }
        let head = Head::Forall(args.len() as u32);
        args.push(body);
        args.extend(triggers);
        self.node(head, &args, Sort::Bool)
    }
}
