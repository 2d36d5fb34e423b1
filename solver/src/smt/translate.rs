//! Turns the terms of an arena into Z3's, each at most once.

use std::ptr::NonNull;

use rustc_hash::FxHashMap;
use z3_sys::*;

use super::context::c_string;
use super::{Arena, Context, Func, Head, Id, Sort};

/// Every pointer here was made in `context`, which keeps it alive. That is all that the calls to Z3
/// need to be safe: it reports an ill-sorted term through its error code.
pub(super) struct Translator {
    pub context: Context,
    terms: Vec<Option<Z3_ast>>,
    funcs: FxHashMap<Func, Z3_func_decl>,
    sorts: FxHashMap<Sort, Z3_sort>,
}

impl Translator {
    pub fn new(context: &Context) -> Translator {
        let (funcs, sorts) = Default::default();
        Translator { context: context.clone(), terms: Vec::new(), funcs, sorts }
    }

    pub fn term(&mut self, arena: &Arena, root: Id) -> Result<Z3_ast, String> {
        self.terms.resize(arena.size(), None);
        let (mut stack, mut args) = (vec![root], Vec::new());
        while let Some(&id) = stack.last() {
            let height = stack.len();
            if self.terms[id.index()].is_none() {
                stack.extend(arena.args(id).iter().filter(|arg| self.terms[arg.index()].is_none()));
                if stack.len() > height {
                    continue;
                }
                args.clear();
                args.extend(arena.args(id).iter().filter_map(|arg| self.terms[arg.index()]));
                self.terms[id.index()] = Some(self.node(arena, arena.head(id), &args)?);
            }
            stack.pop();
        }
        Ok(self.terms[root.index()].expect("the root was translated last"))
    }

    fn node(&mut self, arena: &Arena, head: &Head, args: &[Z3_ast]) -> Result<Z3_ast, String> {
        let (z3, count, all) = (self.context.raw()?, args.len() as u32, args.as_ptr());
        // SAFETY: see `Translator`.
        let term = unsafe {
            match *head {
                Head::Bool(true) => Z3_mk_true(z3),
                Head::Bool(false) => Z3_mk_false(z3),
                Head::Int(ref n) => match (i64::try_from(n), self.sort(arena, Sort::Int)?) {
                    (Ok(small), int) => Z3_mk_int64(z3, small, int),
                    (Err(_), int) => Z3_mk_numeral(z3, c_string(&n.to_string()).as_ptr(), int),
                },
                Head::Member(sort, position) => {
                    let constructor = Z3_get_datatype_sort_constructor(z3, self.sort(arena, sort)?, position);
                    Z3_mk_app(z3, self.context.checked(constructor)?, 0, all)
                }
                Head::Bound(sort, level) => {
                    Z3_mk_const(z3, self.context.symbol(&format!("x{level}"))?, self.sort(arena, sort)?)
                }
                Head::Apply(func) => Z3_mk_app(z3, self.func(arena, func)?, count, all),
                Head::Not => Z3_mk_not(z3, args[0]),
                Head::And => Z3_mk_and(z3, count, all),
                Head::Or => Z3_mk_or(z3, count, all),
                Head::Ite => Z3_mk_ite(z3, args[0], args[1], args[2]),
                Head::Eq => Z3_mk_eq(z3, args[0], args[1]),

                Head::LessEq => Z3_mk_le(z3, args[0], args[1]),
                Head::Add => Z3_mk_add(z3, count, all),
                Head::Mul => Z3_mk_mul(z3, count, all),
                Head::Div => Z3_mk_div(z3, args[0], args[1]),
                Head::Mod => Z3_mk_mod(z3, args[0], args[1]),
                Head::Forall(bound) => {
                    let (vars, rest) = args.split_at(bound as usize);
                    let vars: Vec<Z3_app> = vars.iter().map(|var| var.cast()).collect();
                    let triggers =
                        rest[1..].iter().map(|term| self.context.checked(Z3_mk_pattern(z3, 1, term)));
                    let triggers = triggers.collect::<Result<Vec<_>, _>>()?;
                    let count = triggers.len() as u32;
                    Z3_mk_forall_const(z3, 1, bound, vars.as_ptr(), count, triggers.as_ptr(), rest[0])
                }
            }
        };
        self.context.checked(term)
    }

    fn func(&mut self, arena: &Arena, func: Func) -> Result<Z3_func_decl, String> {
        if let Some(&known) = self.funcs.get(&func) {
            return Ok(known);
        }
        let signature = &arena.funcs[func.0 as usize];
        let domain = signature.domain.iter().map(|&sort| self.sort(arena, sort));
        let domain = domain.collect::<Result<Vec<_>, _>>()?;
        let range = self.sort(arena, signature.range)?;
        let (z3, name) = (self.context.raw()?, self.context.fresh_symbol(&signature.name)?);
        // SAFETY: see `Translator`.
        let made = unsafe { Z3_mk_func_decl(z3, name, domain.len() as u32, domain.as_ptr(), range) };
        let made = self.context.checked(made)?;
        self.funcs.insert(func, made);
        Ok(made)
    }

    fn sort(&mut self, arena: &Arena, sort: Sort) -> Result<Z3_sort, String> {
        if let Some(&known) = self.sorts.get(&sort) {
            return Ok(known);
        }
        let z3 = self.context.raw()?;
        let made = match sort {
            // SAFETY: see `Translator`.
            Sort::Bool => unsafe { Z3_mk_bool_sort(z3) },
            Sort::Int => unsafe { Z3_mk_int_sort(z3) },
            Sort::Declared(index) => self.declare_sort(arena, index)?,
        };
        let made = self.context.checked(made)?;
        self.sorts.insert(sort, made);
        Ok(made)
    }

    fn declare_sort(&self, arena: &Arena, index: u32) -> Result<Option<Z3_sort>, String> {
        let declaration = &arena.sorts[index as usize];
        let (z3, name) = (self.context.raw()?, self.context.fresh_symbol(&declaration.name)?);
        let members = declaration.members.iter().map(|member| self.context.fresh_symbol(member));
        let members = members.collect::<Result<Vec<_>, _>>()?;
        let mut unused = [(); 2].map(|()| vec![NonNull::dangling(); members.len()]);
        let [constructors, testers] = unused.each_mut().map(|slots| slots.as_mut_ptr());
        // SAFETY: see `Translator`. Z3 writes one constructor and one tester for each member.
        Ok(unsafe {
            match members.len() as u32 {
                0 => Z3_mk_uninterpreted_sort(z3, name),
                count => Z3_mk_enumeration_sort(z3, name, count, members.as_ptr(), constructors, testers),
            }
        })
    }
}
