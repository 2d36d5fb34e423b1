//! Native operators against their definitions in Z, on random arguments.

use fastrand::Rng;
use zoracle_grammar::core::{Term, Type};
use zoracle_grammar::toolkit::unfold;
use zoracle_solver::eval::Program;
use zoracle_solver::{Stop, Value};

use crate::World;

const TERMS: &str = r"s \cup t; s \cap t; s \setminus t; s \subseteq t; s \cross t; \power s; \power_1 s; \finset s
    i \upto j; min~s; max~s; \bigcup \{ s, t \}; \bigcap \{ s, t \}; \dom f; \ran f; \id s; f \inv; f \comp g
    s \dres f; s \ndres f; f \rres s; f \nrres s; f \limg s \rimg; f \oplus g; f \cat g; head~f; last~f; tail~f
    front~f; rev~f; squash~f; \dcat \langle f, g \rangle; items~f; f \uplus g; f \uminus g; \lbag i, j, i \rbag
    f \bcount i; i \inbag f; f \filter s; s \extract f; f \prefix g; \nat \cap s; f \nrres \nat_1; (i \upto j) \ndres f
    f \subbageq g; s \subset t; s \cup \{ i \}; s \setminus \{ i \}; f \cat \langle i \rangle; f \filter \nat_1; \dom f \subseteq s; \ran f \subseteq s
    g = tail~f; g = f \cat \langle i \rangle; i \in \ran f; i \in s \setminus t; (i, j) \in \{ x, y : s | x < y \}
    f \in s \rel t; f \in s \pfun t; f \in s \fun t; f \in s \pinj t; f \in s \inj t; f \in s \psurj t; f \in s \surj t
    f \in s \bij t; f \in s \ffun t; f \in s \finj t; f \in \seq s; f \in \seq_1 s; f \in \iseq s; f \in \bag s
    f \oplus \{ i \mapsto j, j \mapsto 1 \}; g = f \oplus \{ i \mapsto j \}; t \in \finset_1 s; s \pfun \{ i \}; \{ i, j \} \surj t";

#[test]
fn native_code_agrees_with_the_definitions() {
    let world = World::new();
    let program = Program::new(&world.theory, &world.vars);
    let (mut frame, mut random) = (program.frame(), Rng::with_seed(3));
    for text in TERMS.split([';', '\n']) {
        let term = world.term(text);
        let [native, defined] = [&term, &by_definition(&term)].map(|term| program.expression(term));
        for _ in 0..150 {
            for name in ["i", "j", "s", "t", "f", "g"] {
                frame.set(world.slot(name), any(&world.vars[world.slot(name)].ty, &mut random));
            }
            let value = native.value(&mut frame);
            let inputs: Vec<_> =
                term.free_vars().iter().map(|var| frame.get(world.slot(&var.name)).cloned()).collect();
            assert!(!matches!(value, Err(Stop::Unknown(_))), "{text} on {inputs:?}: {value:?}");
            assert_eq!(value, defined.value(&mut frame), "{text} on {inputs:?}");
        }
    }
}

/// The term with its outermost operator of the toolkit unfolded.
fn by_definition(term: &Term) -> Term {
    unfold(term).unwrap_or_else(|| term.map_children(by_definition))
}

fn any(ty: &Type, random: &mut Rng) -> Value {
    match ty {
        Type::Set(_) if ty.sides().is_some() && random.bool() => {
            Value::sequence((0..random.usize(0..4)).map(|_| any(&Type::Int, random)))
        }
        Type::Set(element) => Value::set((0..random.usize(0..4)).map(|_| any(element, random))),
        Type::Tuple(parts) => Value::tuple(parts.iter().map(|part| any(part, random))),
        _ => Value::Int(random.i64(0..4)),
    }
}
