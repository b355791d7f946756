//! Values for commands, and expressions for right sides and guards.

use super::types::{BOOL, INT, STRING, Ty, app, tower};
use super::{Function, Generator, Known};

/// Where sums and products leave a word, or a machine integer.
const EDGES: [i128; 7] = [1 << 30, 1 << 31, 1 << 60, 1 << 61, 1 << 62, 1 << 63, 1 << 70];

impl Generator {
    pub fn literal(&mut self, ty: &Ty) -> Option<String> {
        if *ty == STRING {
            return Some(self.pick(&[r#""""#, r#""a""#, r#""a""#, r#""Σ \"b\"\n""#]).into());
        }
        (*ty == INT).then(|| match self.rng.usize(..10) {
            0 => (self.pick(&EDGES) * self.pick(&[1, -1]) + self.rng.i128(-1..2)).to_string(),
            1..4 => self.rng.i32(-7..10).to_string(),
            _ => self.rng.i32(0..4).to_string(),
        })
    }

    pub fn call_text(&self, name: &str, args: &[String]) -> String {
        if self.is_rec { app(name, args) } else { format!("{name}({})", args.join(", ")) }
    }

    /// A term made of constructors, but for the opaque parts.
    pub fn value(&mut self, ty: &Ty, depth: usize) -> String {
        if self.chance(self.opacity)
            && let Some(opaque) = self.opaque(ty)
        {
            return opaque;
        }
        if let Some((zero, successor)) = ty.peano().filter(|_| depth > 2) {
            let height = self.pick(&[3, 3, 6, 12, 40]);
            let base = if self.chance(30) { self.value(ty, 1) } else { zero.into() };
            return tower(successor, self.rng.usize(..height), &base);
        }
        self.construct(ty, depth, &mut |g, ty| g.value(ty, depth.saturating_sub(1)))
    }

    pub fn opaque(&mut self, ty: &Ty) -> Option<String> {
        if self.is_rec {
            // Half of the functions lack equations, so this is often stuck.
            let constants = self.earlier.iter().filter(|f| f.result == *ty).cloned();
            let function = constants.min_by_key(|f| f.params.len())?;
            let args: Vec<_> = function.params.iter().map(|ty| self.expr(ty, 0)).collect();
            return Some(app(&function.name, &args));
        }
        Some(match self.rng.usize(..if self.unknowns.is_some() { 8 } else { 2 }) {
            0 => "hole()".into(),
            1 => format!("<|{}|>", self.expr(ty, 1)),
            _ => self.unknown(ty),
        })
    }

    fn unknown(&mut self, ty: &Ty) -> String {
        let unknowns = self.unknowns.iter().flatten();
        let names: Vec<_> = unknowns.filter(|it| it.1 == *ty).map(|it| it.0.clone()).collect();
        if names.len() > self.rng.usize(..3) {
            return self.pick(&names);
        }
        let opacity = std::mem::take(&mut self.opacity);
        let value = format!("({})", self.value(ty, 2));
        self.opacity = opacity;
        let unknowns = self.unknowns.get_or_insert_default();
        let name = format!("?u{}_", unknowns.len());
        unknowns.push((name.clone(), ty.clone(), value));
        name
    }

    /// A literal, a name, or a constructor around parts. At depth 0 it is one of the smallest.
    fn construct(
        &mut self,
        ty: &Ty,
        depth: usize,
        part: &mut dyn FnMut(&mut Self, &Ty) -> String,
    ) -> String {
        if let Some(element) = ty.element() {
            let length = self.rng.usize(..=depth.min(4) + usize::from(depth > 0));
            let mut items: Vec<_> = (0..length).map(|_| part(self, element)).collect();
            if depth > 0 && self.chance(if self.scope.is_empty() { 10 } else { 70 }) {
                let at = if self.chance(75) { length } else { self.rng.usize(..=length) };
                items.insert(at, format!("..{}", part(self, ty)));
            }
            return format!("[{}]", items.join(", "));
        }
        let mut constructors = ty.constructors();
        let recursive =
            |fields: &[Ty]| fields.iter().any(|it| it == ty || it.element() == Some(ty));
        if depth == 0 {
            constructors.retain(|c| !recursive(&c.fields));
        } else if self.chance(60) && constructors.iter().any(|c| recursive(&c.fields)) {
            constructors.retain(|c| recursive(&c.fields));
        }
        if constructors.is_empty() {
            return self.literal(ty).or_else(|| self.name(ty)).unwrap_or_else(|| "hole()".into());
        }
        let constructor = &constructors[self.rng.usize(..constructors.len())];
        let is_wide = constructor.fields.len() > 4;
        let fields = constructor.fields.iter().map(|field| match is_wide && field != ty {
            true => self.expr(field, 0),
            false => part(self, field),
        });
        app(constructor.name, &fields.collect::<Vec<_>>())
    }

    /// A function or a constructor, passed by name.
    fn name(&mut self, ty: &Ty) -> Option<String> {
        let Ty::Function(params, result) = ty else { return None };
        let fits = |f: &&Function| {
            Ty::Function(f.params.clone(), Box::new(f.result.clone())).matches(ty, &mut None)
        };
        let mut names: Vec<_> = self.earlier.iter().filter(fits).map(|f| f.name.clone()).collect();
        let constructors = result.constructors().into_iter().filter(|c| c.fields == *params);
        names.extend(constructors.map(|c| c.name.into()));
        self.rng.choice(names)
    }

    fn known(&mut self, wanted: impl Fn(&Known) -> bool) -> Option<Known> {
        let found: Vec<_> = self.scope.iter().filter(|known| wanted(known)).collect();
        self.rng.choice(found).cloned()
    }

    /// Any expression over the variables in scope.
    pub fn expr(&mut self, ty: &Ty, depth: usize) -> String {
        if !self.is_rec && self.chance(self.opacity / 2) {
            return self.opaque(ty).expect("the language has opaque terms of every type");
        }
        if depth == 0 {
            let repeats = self.chance(25);
            let variable = self.known(|it| it.ty == *ty && (it.is_variable || repeats));
            return match variable.filter(|_| *ty == Ty::Var || self.chance(85)) {
                Some(variable) => variable.text,
                None => self.construct(ty, 0, &mut |g, ty| g.expr(ty, 0)),
            };
        }
        for _ in 0..4 {
            let found = match self.rng.usize(..if self.is_rec { 11 } else { 19 }) {
                0 => Some(self.expr(ty, 0)),
                1..3 => self.known(|it| it.ty == *ty && !it.is_variable).map(|it| it.text),
                3..6 => self.call(ty, depth, false),
                6..9 => self.call(ty, depth, true),
                9..11 if *ty != Ty::Var => {
                    Some(self.construct(ty, 1, &mut |g, ty| g.expr(ty, depth - 1)))
                }
                11 => {
                    let [c, a, b] = [&BOOL, ty, ty].map(|ty| self.expr(ty, depth - 1));
                    Some(format!("(if {c} then {a} else {b})"))
                }
                12 => Some(self.let_in(ty, depth)),
                13..15 => self.application(ty, depth),
                _ => self.operation(ty, depth),
            };
            if let Some(text) = found {
                return text;
            }
        }
        self.expr(ty, 0)
    }

    /// A call within the group if `recursive`, and otherwise of an earlier function.
    pub fn call(&mut self, ty: &Ty, depth: usize, recursive: bool) -> Option<String> {
        let functions = if recursive { &self.group } else { &self.earlier };
        let fitting: Vec<_> =
            functions.iter().filter(|f| f.result.matches(ty, &mut None)).collect();
        let function = self.rng.choice(fitting)?.clone();
        let mut var = recursive.then_some(Ty::Var);
        function.result.matches(ty, &mut var).then_some(())?;
        let var = var.unwrap_or_else(|| self.some_type());
        let mut args = Vec::new();
        if recursive && !self.chance(1) {
            args.push(
                self.known(|it| it.is_smaller && Some(&it.ty) == function.params.first())?.text,
            );
        }
        for param in &function.params[args.len()..] {
            let depth = if function.params.len() > 4 { self.rng.usize(..depth) } else { depth - 1 };
            args.push(self.expr(&param.instance(&var), depth));
        }
        let text = self.call_text(&function.name, &args);
        self.scope.push(Known {
            text: text.clone(),
            ty: ty.clone(),
            is_variable: false,
            is_smaller: false,
        });
        Some(text)
    }

    /// A constructor with a recursive call for one of its fields, or that call alone.
    pub fn recursion(&mut self, ty: &Ty, layers: usize) -> String {
        if layers == 0 || *ty == Ty::Var {
            return self.call(ty, 2, true).unwrap_or_else(|| self.expr(ty, 1));
        }
        self.construct(ty, 1, &mut |g, field| match field == ty && g.chance(80) {
            true => g.recursion(ty, layers - 1),
            false => g.expr(field, 1),
        })
    }

    fn let_in(&mut self, ty: &Ty, depth: usize) -> String {
        let bound = self.some_type();
        let value = self.expr(&bound, depth - 1);
        let name = self.fresh(&bound, false);
        let body = self.expr(ty, depth - 1);
        self.scope.retain(|known| !known.text.contains(&name));
        format!("(let {name} = {value} in {body})")
    }

    fn application(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let head = self.known(|it| matches!(&it.ty, Ty::Function(_, result) if **result == *ty))?;
        let Ty::Function(params, _) = &head.ty else { return None };
        let args: Vec<_> = params.iter().map(|param| self.expr(param, depth - 1)).collect();
        Some(app(&head.text, &args))
    }

    fn operation(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        let compared = self.known(|it| it.is_variable).map_or(INT, |it| it.ty);
        let has_integers = self.scope.iter().any(|known| known.ty == INT);
        let (operand, operators): (_, &[&str]) = match self.rng.usize(..10) {
            0 if *ty == INT => return Some(format!("(-{})", self.expr(ty, depth - 1))),
            0 if *ty == BOOL => return Some(format!("(!{})", self.expr(ty, depth - 1))),
            _ if *ty == INT => (INT, &["+", "+", "-", "-", "*", "*", "/", "%"]),
            _ if *ty != BOOL => return None,
            1..3 => (BOOL, &["&&", "||"]),
            3..7 if has_integers => (INT, &["<", "<=", ">", ">="]),
            _ => (compared, &["==", "!="]),
        };
        let [left, right] = [(); 2].map(|()| self.expr(&operand, depth - 1));
        Some(format!("({left} {} {right})", self.pick(operators)))
    }
}
