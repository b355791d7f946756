//! Patterns, which bring variables into scope.

use super::types::{Ty, app, tower};
use super::{Generator, Known};

/// Where a pattern stands.
#[derive(Clone, Copy)]
pub struct Place {
    /// Where in the scope the variables start that it may repeat.
    pub first_variable: usize,
    /// Whether it is within the first argument of a function.
    pub is_measured: bool,
    pub is_root: bool,
    /// Whether a list may have several segments.
    pub in_rule: bool,
}

impl Generator {
    pub fn fresh(&mut self, ty: &Ty, is_smaller: bool) -> String {
        // The `_` keeps one name from being the start of another.
        let text = format!("x{}_", self.variables.len());
        self.variables.push((text.clone(), ty.clone()));
        self.scope.push(Known {
            text: text.clone(),
            ty: ty.clone(),
            is_variable: true,
            is_smaller,
        });
        text
    }

    fn binder(&mut self, ty: &Ty, place: Place) -> String {
        let repeatable =
            self.scope[place.first_variable..].iter().filter(|it| it.is_variable && it.ty == *ty);
        let repeatable: Vec<_> = repeatable.map(|known| known.text.clone()).collect();
        if !repeatable.is_empty() && self.chance(15) {
            return if self.chance(60) { repeatable[0].clone() } else { self.pick(&repeatable) };
        } else if !self.is_rec && self.chance(12) {
            let name = format!("#{}_", self.variables.len());
            self.variables.push((name.clone(), ty.clone()));
            return name;
        }
        self.fresh(ty, place.is_measured && !place.is_root)
    }

    /// A pattern that is `depth` constructors deep at most.
    pub fn pattern(&mut self, ty: &Ty, depth: usize, place: Place) -> String {
        if depth == 0 || (!place.is_root && self.chance(45)) {
            return self.binder(ty, place);
        }
        let text = self.refutable(ty, depth, place);
        // A right side that builds it again can use the term that was matched.
        if !text.contains('#') && text.contains('x') {
            let is_smaller = place.is_measured && !place.is_root;
            self.scope.push(Known {
                text: text.clone(),
                ty: ty.clone(),
                is_variable: false,
                is_smaller,
            });
        }
        text
    }

    fn refutable(&mut self, ty: &Ty, depth: usize, place: Place) -> String {
        let inner = Place { is_root: false, ..place };
        let constructors = ty.constructors();
        if let Some(element) = ty.element() {
            self.list_pattern(ty, element, depth, place)
        } else if let Some((_, successor)) = ty.peano().filter(|_| self.chance(20)) {
            tower(successor, self.rng.usize(2..6), &self.pattern(ty, 1, inner))
        } else if !constructors.is_empty() {
            let constructor = &constructors[self.rng.usize(..constructors.len())];
            let depth = if constructor.fields.len() > 4 && self.chance(70) { 0 } else { depth - 1 };
            let fields = constructor.fields.iter().map(|ty| self.pattern(ty, depth, inner));
            app(constructor.name, &fields.collect::<Vec<_>>())
        } else {
            self.literal(ty).unwrap_or_else(|| self.binder(ty, place))
        }
    }

    fn list_pattern(&mut self, list: &Ty, element: &Ty, depth: usize, place: Place) -> String {
        let shapes: &[&str] = match place.in_rule && self.chance(75) {
            true => {
                &["*e*", "*e*", "*ee*", "*ee*", "e*e*", "*e*e*", "*e*e", "**", "*eee*", "*e*e*"]
            }
            false => &["", "", "e*", "e*", "e*", "e*", "ee*", "e", "ee", "*e", "e*e", "*ee"],
        };
        let (shape, inner) = (self.pick(shapes), Place { is_root: false, ..place });
        let items = shape.chars().map(|item| match item {
            'e' => self.pattern(element, depth - 1, inner),
            _ => format!("..{}", self.binder(list, inner)),
        });
        format!("[{}]", items.collect::<Vec<_>>().join(", "))
    }
}
