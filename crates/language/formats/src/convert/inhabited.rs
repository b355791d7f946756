//! Which types have values.

use indexmap::IndexMap;
use lopper_heap::Symbol;
use lopper_limits::deep;
use lopper_signature::{Signature, Type, TypeHead, TypeSymbol};

/// Whether constructors build a finite value of a type, taking its variables to have some.
pub(super) fn is_inhabited(signature: &Signature, ty: &Type) -> bool {
    let mut known = Known::default();
    loop {
        let answer = known.has_value(ty, &[]);
        let (mut is_stable, mut next) = (true, 0);
        while let Some(((data, args), &was)) = known.0.get_index(next) {
            let (constructors, args) = (&signature[*data].constructors, args.clone());
            let builds =
                |&it: &Symbol| signature[it].params.iter().all(|ty| known.has_value(ty, &args));
            // `Int` and `String` have no constructors.
            if !was && (constructors.is_empty() || constructors.iter().any(builds)) {
                (known.0[next], is_stable) = (true, false);
            }
            next += 1;
        }
        if is_stable {
            return answer;
        }
    }
}

/// Whether a value has been found for a data type, given which of its arguments have one.
#[derive(Default)]
struct Known(IndexMap<(TypeSymbol, Vec<bool>), bool>);

impl Known {
    fn has_value(&mut self, ty: &Type, variables: &[bool]) -> bool {
        let args: Vec<_> =
            ty.args().iter().map(|arg| deep(|| self.has_value(arg, variables))).collect();
        match ty.head() {
            TypeHead::Var(var) => variables.get(var.0 as usize) != Some(&false),
            TypeHead::Function => args.last() == Some(&true),
            TypeHead::Data(data) => *self.0.entry((data, args)).or_default(),
        }
    }
}
