//! How far into a term a rule looks, beyond its pattern, to decide whether it applies.

use lopper_heap::Symbol;
use lopper_limits::deep;
use lopper_program::{Clause, Expr, Guard, Pattern, Program, Var};
use lopper_term::{Builtin, Role};
use rustc_hash::{FxHashMap, FxHashSet};

/// Deeper than this counts as without bound, which keeps the stepper's tables small.
const MAX_DEPTH: usize = 8;

/// How many levels of a term are looked at. A list's tail is one level below the list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Depth {
    Levels(usize),
    Unbounded,
}

impl Depth {
    pub const NONE: Self = Self::Levels(0);

    fn under_a_constructor(self) -> Self {
        match self {
            Self::Levels(levels) if levels < MAX_DEPTH => Self::Levels(levels + 1),
            _ => Self::Unbounded,
        }
    }
}

pub(super) struct Reach<'p> {
    program: &'p Program,
    /// For a Boolean function, by parameter.
    tests: FxHashMap<Symbol, Vec<Depth>>,
}

impl<'p> Reach<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, tests: FxHashMap::default() }
    }

    /// By variable: how deep the clause looks into it before it applies.
    pub fn of_variables(&mut self, clause: &Clause) -> Vec<Depth> {
        let mut depths = vec![Depth::NONE; clause.variables.len()];
        let mut seen = FxHashSet::default();
        let repeated =
            clause.all_patterns().flat_map(Pattern::variables).filter(|&var| !seen.insert(var));
        repeated
            .chain(clause.applied_variables())
            .for_each(|var| depths[var.index()] = Depth::Unbounded);
        for guard in &clause.guards {
            match guard {
                Guard::Test(test) => self.test(test, &mut depths),
                Guard::Let(_, expr) => read_whole(expr, &mut depths),
            }
        }
        depths
    }

    /// Records what decides whether a Boolean is true, false or stuck.
    fn test(&mut self, test: &Expr, depths: &mut [Depth]) {
        let Expr::App(symbol, args) = test else { return read_whole(test, depths) };
        let mut read =
            |var: &Var, depth: Depth| depths[var.index()] = depths[var.index()].max(depth);
        match (self.program.signature()[*symbol].role, &args[..]) {
            (Role::Builtin(Builtin::Not | Builtin::If), _) => {
                args.iter().for_each(|arg| deep(|| self.test(arg, depths)));
            }
            (
                Role::Builtin(Builtin::Equal | Builtin::NotEqual),
                [Expr::Var(var), Expr::App(c, none)],
            ) if none.is_empty() && self.program.signature()[*c].role == Role::Constructor => {
                read(var, Depth::Levels(1));
            }
            (Role::Function, _) => {
                for (arg, depth) in args.iter().zip(deep(|| self.of_parameters(*symbol))) {
                    match arg {
                        Expr::Var(var) => read(var, depth),
                        _ => arg.variables().for_each(|var| read(&var, Depth::Unbounded)),
                    }
                }
            }
            _ => read_whole(test, depths),
        }
    }

    fn of_parameters(&mut self, function: Symbol) -> Vec<Depth> {
        if let Some(depths) = self.tests.get(&function) {
            return depths.clone();
        }
        // This is what a recursive call finds.
        let arity = self.program.signature()[function].params.len();
        self.tests.insert(function, vec![Depth::Unbounded; arity]);
        let mut params = vec![Depth::NONE; arity];
        for equation in self.program.function(function).iter().flat_map(|f| &f.equations) {
            let mut depths = self.of_variables(equation);
            self.test(&equation.body, &mut depths);
            for (param, pattern) in params.iter_mut().zip(&equation.patterns) {
                *param = of_pattern(pattern, &depths).max(*param);
            }
        }
        self.tests.insert(function, params.clone());
        params
    }
}

fn read_whole(expr: &Expr, depths: &mut [Depth]) {
    expr.variables().for_each(|var| depths[var.index()] = Depth::Unbounded);
}

fn of_pattern(pattern: &Pattern, variables: &[Depth]) -> Depth {
    match pattern {
        Pattern::Wildcard => Depth::NONE,
        Pattern::Var(var) => variables[var.index()],
        Pattern::Segment(_) => Depth::Unbounded,
        Pattern::Literal(_) | Pattern::Unapplied(_) | Pattern::App(..) => {
            let below =
                pattern.children().iter().map(|child| deep(|| of_pattern(child, variables)));
            below.max().unwrap_or(Depth::NONE).under_a_constructor()
        }
    }
}

/// The pattern that a rule slides along a list, if whether it matches at a tail depends on
/// nothing but that tail.
pub(super) fn window(clause: &Clause) -> Option<&Pattern> {
    let mut floating =
        clause.all_patterns().flat_map(Pattern::descendants).filter(|p| p.is_floating());
    let segment = floating.next().filter(|_| floating.next().is_none())?;
    clause.patterns[0].descendants().find(|&pattern| std::ptr::eq(pattern, segment))?;
    let window = &segment.children()[1];

    let mut outside: Vec<Var> = clause.patterns[0].variables().collect();
    for var in window.variables() {
        let at = outside.iter().position(|&other| other == var)?;
        outside.swap_remove(at);
    }
    let distinct = outside.iter().collect::<FxHashSet<_>>().len() == outside.len();
    let read = clause.guards.iter().flat_map(|guard| guard.expr().variables());
    let mut read = read.chain(window.variables()).chain(clause.applied_variables());
    // Whatever is matched after the window is cut must be unable to fail.
    let mut others = clause.patterns[0].descendants().skip_while(|&p| !std::ptr::eq(p, segment));
    let late = others.nth(segment.descendants().count() - 1).map(|_| others);
    let cannot_fail =
        late.into_iter().flatten().all(|p| matches!(p, Pattern::Var(_) | Pattern::Wildcard));
    (distinct && cannot_fail && !read.any(|var| outside.contains(&var))).then_some(window)
}
