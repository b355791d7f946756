//! Loops that only count Peano numbers down, whose turns the compiler skips.

use super::types::{COLOUR, NAT, REV, tower};
use super::{Function, Generator};

impl Generator {
    pub fn define_counting_loop(&mut self) {
        let mut types: Vec<_> =
            self.palette.iter().filter(|ty| ty.peano().is_some()).cloned().collect();
        if types.is_empty() {
            types = vec![NAT, REV];
        }
        let mut params: Vec<_> = (0..self.rng.usize(1..4)).map(|_| self.pick(&types)).collect();
        params.extend(self.chance(25).then_some(COLOUR));
        let (name, result) = (format!("f{}", self.own_functions().len()), self.pick(&types));
        let function = Function { name, params, result };
        self.declare(&function);
        let equations = self.rng.usize(2..6);
        let looping = self.rng.usize(..equations);
        for number in 0..equations {
            let loops = number == looping || self.chance(20);
            self.counting_equation(&function, loops, number + 1 == equations);
        }
        self.earlier.push(function);
    }

    fn counting_equation(&mut self, function: &Function, loops: bool, is_last: bool) {
        self.scope.clear();
        let (mut patterns, mut args) = (Vec::new(), Vec::new());
        let lowered = self.rng.usize(..function.params.iter().filter(|&ty| *ty != COLOUR).count());
        for (index, ty) in function.params.iter().enumerate() {
            let Some((zero, successor)) = ty.peano() else {
                let colour = if self.chance(50) { self.fresh(ty, false) } else { "Green".into() };
                args.push(if self.chance(70) { colour.clone() } else { "Red".into() });
                patterns.push(colour);
                continue;
            };
            let lowers = loops && (index == lowered || self.chance(50));
            let extra = if is_last && !loops { 0 } else { self.pick(&[0, 0, 0, 0, 1, 2, 5]) };
            let height = usize::from(lowers) + extra;
            let is_open = lowers || is_last || self.chance(if loops { 90 } else { 40 });
            let twin = self.scope.iter().find(|it| it.ty == *ty).map(|it| it.text.clone());
            let base = match twin.filter(|_| self.chance(6)) {
                Some(twin) => twin,
                None if is_open => self.fresh(ty, false),
                None => zero.into(),
            };
            patterns.push(tower(successor, height, &base));
            let height = match lowers {
                true if self.chance(85) => height - 1,
                true => 0,
                false => height + usize::from(self.chance(15)),
            };
            args.push(tower(successor, height, &base));
        }
        let (_, successor) = function.result.peano().expect("a counting loop gives a number");
        let body = match loops {
            true => tower(
                successor,
                self.pick(&[0, 0, 1, 1, 2]),
                &self.call_text(&function.name, &args),
            ),
            false => self.expr(&function.result, 1),
        };
        self.equation(&function.name, &patterns, &body, &[]);
    }
}
