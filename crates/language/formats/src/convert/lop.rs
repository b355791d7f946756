//! REC to Lopper.

use lopper_heap::Symbol;
use lopper_language::{Constants, Printer};
use lopper_limits::deep;
use lopper_program::{Clause, Expr, Function, Guard, Pattern, Program, Var};
use lopper_signature::{Role, Signature, SignatureFull, TypeSymbol};
use lopper_source::{Diagnostic, Fallible};
use lopper_syntax::identifier::is_identifier;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clogging::{matches_everything, must_be_total};
use super::sorts::{sort_of, sorts};
use crate::document::Document;

const STUCK_NOTE: &str = "// A function whose last equation gives a constructor of its own name is \
    stuck there.\n// REC goes on matching such a call, where Lopper would clog.";

pub(super) fn convert(document: &Document, title: &str) -> Fallible<String> {
    let translation = Translation::new(document.program())
        .map_err(|full| Diagnostic::error(format!("cannot convert {}: {full}", document.name)))?;
    let signature = &translation.signature;
    let printer = Printer::new(
        signature,
        Constants::Bracketed,
        |symbol| signature[symbol].name.to_string(),
        |data| signature[data].name.to_string(),
    );
    let mut blocks = vec![format!("// Converted from the REC specification {title}.")];
    if translation.data.keys().any(|symbol| translation.calls.contains_key(symbol)) {
        blocks.push(STUCK_NOTE.into());
    }
    let data: Vec<_> = sorts(signature).map(|sort| printer.show_data(signature, sort)).collect();
    blocks.push(data.join("\n"));
    let functions = document.program().functions().map(|function| translation.function(function));
    blocks.extend(functions.map(|function| printer.show_function(signature, &function)));
    let terms = document.commands().iter().map(|command| translation.expr(&command.query.expr));
    let evals: Vec<_> =
        terms.map(|term| format!("eval {}", printer.show_expr(&term, &[]))).collect();
    blocks.push(evals.join("\n"));
    blocks.retain(|block| !block.is_empty());
    Ok(blocks.join("\n\n") + "\n")
}

/// Hands out legal names, each once.
#[derive(Default)]
struct Namer(FxHashSet<String>);

impl Namer {
    fn name(&mut self, original: &str, capital: bool) -> String {
        let legal = |character: char| match character {
            '"' => "''".into(),
            _ if character.is_ascii_alphanumeric() => character.to_string(),
            _ if is_identifier(&format!("_{character}")) => character.to_string(),
            _ => format!("u{:x}", character as u32),
        };
        let mut name: String = original.chars().map(legal).collect();
        if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
            name.insert(0, 'x');
        }
        if capital {
            name[..1].make_ascii_uppercase()
        } else {
            name[..1].make_ascii_lowercase()
        }
        while !is_identifier(&name) || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

/// The signature of the converted file, and what each symbol of the original has become.
struct Translation {
    signature: Signature,
    /// The functions.
    calls: FxHashMap<Symbol, Symbol>,
    /// The constructors, with those that stand for the stuck calls of functions.
    data: FxHashMap<Symbol, Symbol>,
}

impl Translation {
    /// Sorts keep their numbers, so types need no translation.
    fn new(program: &Program) -> Result<Self, SignatureFull> {
        let (old, total) = (program.signature(), must_be_total(program));
        let mut new =
            Self { signature: Signature::default(), calls: <_>::default(), data: <_>::default() };
        let (mut types, mut symbols) = (Namer::default(), Namer::default());
        let mut stuck: FxHashMap<TypeSymbol, Vec<Symbol>> = FxHashMap::default();
        for &Function { symbol, .. } in program.functions() {
            let info = &old[symbol];
            let (name, params) = (symbols.name(&info.name, false), info.params.clone());
            let function = new.signature.declare_function(
                &name,
                Role::Function,
                params,
                info.result.clone(),
            )?;
            new.calls.insert(symbol, function);
            if total.contains(&symbol) {
                stuck.entry(sort_of(&info.result)).or_default().push(symbol);
            }
        }
        for sort in sorts(old) {
            let data = new.signature.declare_type(&types.name(&old[sort].name, true), 0);
            let members =
                [&old[sort].constructors[..], &stuck.remove(&sort).unwrap_or_default()].concat();
            let names: Vec<_> =
                members.iter().map(|&it| symbols.name(&old[it].name, true)).collect();
            let profiles =
                names.iter().zip(&members).map(|(name, &it)| (&**name, old[it].params.clone()));
            let declared = new.signature.declare_constructors(data, profiles)?;
            new.data.extend(members.into_iter().zip(declared.iter().copied()));
        }
        Ok(new)
    }

    fn function(&self, old: &Function) -> Function {
        let symbol = self.calls[&old.symbol];
        let mut equations: Vec<_> =
            old.equations.iter().map(|clause| self.clause(clause)).collect();
        if let Some(&stuck) = self.data.get(&old.symbol)
            && !old.equations.iter().any(matches_everything)
        {
            let vars = (0..self.signature[symbol].params.len() as u32).map(Var);
            equations.push(Clause {
                patterns: vars.clone().map(Pattern::Var).collect(),
                guards: Vec::new(),
                body: Expr::App(stuck, vars.clone().map(Expr::Var).collect()),
                variables: vars.map(|var| format!("x{}", var.0 + 1).into()).collect(),
            });
        }
        Function { symbol, equations, caching: old.caching }
    }

    fn clause(&self, Clause { patterns, guards, body, variables }: &Clause) -> Clause {
        let mut namer = Namer::default();
        let guard =
            |(Guard::Test(test) | Guard::Let(_, test)): &Guard| Guard::Test(self.expr(test));
        Clause {
            patterns: patterns.iter().map(|pattern| self.pattern(pattern)).collect(),
            guards: guards.iter().map(guard).collect(),
            body: self.expr(body),
            variables: variables
                .iter()
                .map(|name| namer.name(&name.to_lowercase(), false).into())
                .collect(),
        }
    }

    fn pattern(&self, pattern: &Pattern) -> Pattern {
        let Pattern::App(symbol, args) = pattern else { return pattern.clone() };
        Pattern::App(self.data[symbol], deep(|| args.iter().map(|arg| self.pattern(arg)).collect()))
    }

    /// Built-ins are the same in every signature.
    fn expr(&self, expr: &Expr) -> Expr {
        let Expr::App(symbol, args) = expr else { return expr.clone() };
        let symbol = self.calls.get(symbol).or(self.data.get(symbol)).unwrap_or(symbol);
        Expr::App(*symbol, deep(|| args.iter().map(|arg| self.expr(arg)).collect()))
    }
}
