//! Patterns with holes, to be filled with generated terms.

use indexmap::IndexMap;
use lopper_heap as heap;
use lopper_signature::{Signature, Type};
use lopper_symbolic::Term;

use crate::open::{Vocabulary, variable};
use crate::typed::type_variables;

/// Patterns whose variables are numbered from 0, with their types.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    patterns: Vec<Term>,
    pub holes: Vec<Type>,
}

impl Template {
    pub fn new(patterns: Vec<Term>, types: &[Type], signature: &Signature) -> Self {
        let mut holes = IndexMap::new();
        patterns
            .iter()
            .zip(types)
            .for_each(|(it, ty)| type_variables(it, ty, signature, &mut holes));
        let mut number = |var| variable(holes.get_index_of(&var).expect("it has a type") as u32);
        let patterns = patterns.iter().map(|it| it.map_vars(&mut number)).collect();
        Self { patterns, holes: holes.into_values().collect() }
    }

    pub fn fill(&self, vocabulary: &Vocabulary<'_>, values: &[heap::Term]) -> Vec<heap::Term> {
        self.patterns.iter().map(|it| vocabulary.to_value(it, values)).collect()
    }
}
