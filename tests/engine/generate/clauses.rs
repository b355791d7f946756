//! Functions and rules.

use super::patterns::Place;
use super::types::{BOOL, INT, Ty, join};
use super::{Function, Generator, Known};

impl Generator {
    /// One function, or two that may call each other. `result` asks for a test on one term.
    pub fn define_group(&mut self, result: Option<Ty>) {
        let mut types = self.palette.clone();
        if !self.is_rec && result.is_none() && self.chance(20) {
            let map = Ty::Function(vec![Ty::Var], Box::new(Ty::Var));
            types = vec![Ty::Var, Ty::Var.within("List"), self.some_type()];
            types.push(self.pick(&[Ty::Var.within("Tree"), Ty::Var.within("List"), map]));
        }
        let measured = self.pick(&types);
        let mut returned = result.clone().unwrap_or_else(|| self.pick(&types));
        let own = self.own_functions().len();
        for number in own..own + self.pick(&[1, 1, 1, 2]) {
            let arities: &[_] =
                if result.is_some() { &[1, 1, 1, 2] } else { &[1, 1, 2, 2, 2, 3, 3, 4] };
            let arity = if self.chance(92) { self.pick(arities) } else { self.pick(&[0, 7, 14]) };
            let params =
                (0..arity).map(|i| if i == 0 { measured.clone() } else { self.pick(&types) });
            let mut params: Vec<_> = params.collect();
            // Something to pass by name.
            if let Ty::Function(theirs, result) = self.some_type() {
                (params, returned) = (theirs, *result);
            } else if !self.is_rec && self.chance(12) {
                returned = BOOL;
            }
            self.group.push(Function {
                name: format!("f{number}"),
                params,
                result: returned.clone(),
            });
        }
        self.group.clone().iter().for_each(|function| self.define(function));
        self.earlier.append(&mut self.group);
    }

    pub fn declare(&mut self, Function { name, params, result }: &Function) {
        let caching = self.pick(&["", "", "", "", "", "", "", "", "memo ", "nomemo "]);
        if !self.is_rec {
            self.lines.push(format!("{caching}fun {name}({}) -> {result}", join(params, ", ")));
        }
    }

    pub fn equation(&mut self, name: &str, patterns: &[String], body: &str, guards: &[String]) {
        let left = self.call_text(name, patterns);
        self.left_sides.push((name.into(), patterns.to_vec()));
        self.push_clause(match self.is_rec {
            true => format!("  {left} -> {body}{}", conditions(" if ", " and-if ", guards)),
            false => format!("  | {left} = {body}{}", conditions(" when ", ", ", guards)),
        });
    }

    fn define(&mut self, function: &Function) {
        self.declare(function);
        let equations = self.pick(&[0, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 9]);
        let is_total = self.chance(if self.is_rec { 55 } else { 85 });
        let (mut patterns, mut was_guarded) = (Vec::new(), false);
        for number in 0..equations {
            let is_default = is_total && number + 1 == equations;
            // A sibling keeps the patterns, and may repeat the calls, of the equation before it.
            if is_default || !was_guarded || self.chance(35) {
                self.scope.clear();
                patterns = self.left_side(function, is_default);
            }
            let bound = self.variables.len();
            let mut guards = Vec::new();
            if !is_default {
                guards.extend(self.count_down(function, &patterns));
                guards.extend(self.guards(35, false));
            }
            let body = match self.rng.usize(..5) {
                0 => self.recursion(&function.result, 0),
                1 => {
                    let layers = self.rng.usize(1..3);
                    self.recursion(&function.result, layers)
                }
                depth => self.expr(&function.result, depth - 1),
            };
            self.equation(&function.name, &patterns, &body, &guards);
            was_guarded = !guards.is_empty();
            let local = &self.variables[bound..];
            self.scope.retain(|known| !local.iter().any(|(name, _)| known.text.contains(name)));
            self.scope.retain(|known| known.is_variable || !known.is_smaller);
        }
    }

    fn left_side(&mut self, function: &Function, is_default: bool) -> Vec<String> {
        let params = function.params.iter().enumerate();
        let pattern = |(index, ty): (usize, &Ty)| {
            let is_measured = index == 0;
            let place = Place { first_variable: 0, is_measured, is_root: true, in_rule: false };
            let often = if *ty == INT { 30 } else { 85 };
            let looks = self.chance(if is_measured { often } else { 70 / function.params.len() });
            let depth = if looks { self.rng.usize(1..4) } else { 0 };
            if is_default { self.fresh(ty, false) } else { self.pattern(ty, depth, place) }
        };
        params.map(pattern).collect()
    }

    /// A guard under which an integer is a measure.
    fn count_down(&mut self, function: &Function, patterns: &[String]) -> Option<String> {
        let n = patterns.first().filter(|it| function.params[0] == INT && it.starts_with('x'))?;
        self.chance(60).then(|| {
            let text = format!("({n} - {})", self.pick(&[1, 1, 2]));
            self.scope.push(Known { text, ty: INT, is_variable: false, is_smaller: true });
            format!("{n} > 0 && {n} < 12")
        })
    }

    fn guards(&mut self, percent: usize, in_rule: bool) -> Vec<String> {
        let mut guards = Vec::new();
        while guards.len() < 3 && self.chance(percent) {
            let ty = self.some_type();
            guards.push(if self.is_rec {
                let (left, right) = (self.expr(&ty, 2), self.expr(&ty, 1));
                format!("{left} {} {right}", self.pick(&["=", "<>"]))
            } else if self.chance(30) {
                let (term, depth) = (self.expr(&ty, 2), self.rng.usize(..3));
                let first_variable = self.scope.len();
                let place = Place { first_variable, is_measured: false, is_root: true, in_rule };
                format!("let {} = {term}", self.pattern(&ty, depth, place))
            } else {
                let test = self.chance(40).then(|| self.call(&BOOL, 1, false)).flatten();
                test.unwrap_or_else(|| self.expr(&BOOL, 2))
            });
        }
        guards
    }

    pub fn define_rule(&mut self) {
        self.scope.clear();
        let ty = if self.chance(8) { Ty::Var.within("List") } else { self.some_type() };
        let place = Place { first_variable: 0, is_measured: false, is_root: true, in_rule: true };
        let depth = self.pick(&[0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5]);
        let left = self.pattern(&ty, depth, place);
        // A rule that always applies would starve the others.
        let mut guards = self.guards(40, true);
        if self.scope.len() > 1 || depth == 0 {
            guards.extend(self.chance(40).then(|| self.call(&BOOL, 1, false)).flatten());
        }
        let right = match self.variation(&left) {
            Some(right) => right,
            None => {
                let depth = self.rng.usize(..3);
                self.expr(&ty, depth)
            }
        };
        let (number, guards) = (self.lines.len(), conditions(" when ", ", ", &guards));
        self.push_clause(format!("  | r{number}: {left} => {right}{guards}"));
    }

    /// A left side with one variable changed or dropped, as the rules that people write often are.
    fn variation(&mut self, left: &str) -> Option<String> {
        let has_wildcard = left.contains('#');
        let variables = self.scope.iter().filter(|it| it.is_variable && left.contains(&it.text));
        let Known { text, ty, .. } = self.rng.choice(variables.collect::<Vec<_>>())?.clone();
        let dropped = left.replacen(&format!(", {text}, .."), ", ..", 1);
        (!has_wildcard && self.chance(70)).then(|| match dropped != left && self.chance(70) {
            true => dropped,
            false => left.replacen(&text, &self.expr(&ty, 1), 1),
        })
    }
}

fn conditions(keyword: &str, separator: &str, guards: &[String]) -> String {
    if guards.is_empty() { String::new() } else { format!("{keyword}{}", guards.join(separator)) }
}
