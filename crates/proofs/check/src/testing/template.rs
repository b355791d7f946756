//! Patterns with holes, to be filled with generated terms.

use indexmap::IndexMap;
use lopper_heap::Term;
use lopper_signature::{Signature, Type};

use crate::open::Open;

/// Patterns whose variables are numbered from 0, with their types.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    patterns: Vec<Open>,
    pub holes: Vec<Type>,
}

impl Template {
    pub fn new(patterns: Vec<Open>, types: &[Type], signature: &Signature) -> Self {
        let mut holes = IndexMap::new();
        patterns
            .iter()
            .zip(types)
            .for_each(|(it, ty)| it.type_variables(ty, signature, &mut holes));
        let mut number = |var| Open::Var(holes.get_index_of(&var).expect("it has a type"));
        let patterns = patterns.iter().map(|it| it.map_variables(&mut number)).collect();
        Self { patterns, holes: holes.into_values().collect() }
    }

    pub fn fill(&self, signature: &Signature, values: &[Term]) -> Vec<Term> {
        self.patterns.iter().map(|it| it.to_term(signature, &|var| values[var].clone())).collect()
    }
}
