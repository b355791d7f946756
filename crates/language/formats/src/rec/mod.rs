//! The reader for the format of the Rewrite Engines Competition.
//!
//! REC has first-match rules and no clogging, so its operations become inert functions.

mod line;
mod meta;
mod node;
mod plain;
mod spec;
mod vocabulary;

use indexmap::IndexSet;
use lopper_heap::Symbol;
use lopper_limits::Children;
use lopper_program::{Caching, Clause, Expr, Function, Guard, Pattern, Program, Query, Var};
use lopper_signature::{Builtin, Role, Signature, Type};
use lopper_source::wording::quote;
use lopper_source::{Diagnostic, Diagnostics, Fallible, Location, Source, Span};

use self::line::Line;

pub(crate) use self::line::comments;
use self::spec::{Section, Spec};
use self::vocabulary::{Checker, Item, Operation, Sort, Variables, Vocabulary};
use lopper_language::Loaded;
use lopper_language::Options;
use lopper_language::{Agenda, Command};
use lopper_language::{Constants, Printer};
use lopper_syntax::ast::CommandKind;

/// What the names of a REC document mean.
#[derive(Debug)]
pub(crate) struct Names {
    /// Of the outermost specification.
    pub title: String,
    vocabulary: Vocabulary,
    /// By sort.
    types: Vec<Type>,
    /// By operation.
    symbols: Vec<Symbol>,
}

/// A well-sorted rule: its left side, its right side, and the sides of its conditions.
struct Equation<'a> {
    source: &'a Source,
    head: usize,
    terms: Vec<Vec<Item>>,
    equalities: Vec<bool>,
}

pub(crate) fn load(source: &Source, options: &Options) -> Result<Loaded<Names>, Diagnostics> {
    if options.algebra.is_some() || !options.rules.is_empty() {
        let cause = format!("{} is a REC file, which takes no algebra or rules", source.name());
        return Err(Diagnostic::error(cause).help("convert it to a .lop file first").into());
    }
    let mut log = Diagnostics::default();
    let specs = spec::read_all(source, options, &mut log);
    log.checkpoint()?;
    let mut vocabulary = declare(&specs, &mut log);
    log.checkpoint()?;

    let equations = check_rules(&specs, &vocabulary, &mut log);
    for equation in &equations {
        vocabulary.operations[equation.head].is_constructor = false;
    }
    let outermost = specs.last().expect("the file itself was read");
    let (signature, names) = Names::new(outermost.name.clone(), vocabulary)?;

    let mut clauses = vec![Vec::new(); names.symbols.len()];
    for equation in &equations {
        clauses[equation.head].extend(log.attempt(|| names.clause(equation)));
    }
    let command = |line: &Line| {
        let query = log.attempt(|| names.line_query(line, None))?;
        Some(Command { kind: CommandKind::Eval, query, location: line.source.at(line.span) })
    };
    let commands = outermost.section(Section::Eval).iter().filter_map(command).collect();
    log.checkpoint()?;

    let functions: Vec<_> = (names.symbols.iter().zip(clauses))
        .filter(|&(&symbol, _)| signature[symbol].role != Role::Constructor)
        .map(|(&symbol, equations)| Function { symbol, equations, caching: Caching::Default })
        .collect();
    let printer = Printer::new(
        &signature,
        Constants::Bare,
        |symbol| signature[symbol].name.to_string(),
        |data| signature[data].name.to_string(),
    );
    let own = functions.iter().map(|function| (function.symbol, false)).collect();
    Ok(Loaded {
        program: Program::new(signature, functions, Vec::new()),
        commands,
        agenda: Agenda { functions: own, ..Agenda::default() },
        warnings: log,
        printer,
        names,
    })
}

/// Sorts and operations are shared by all files, since a library doesn't include what it needs.
fn declare(specs: &[Spec], log: &mut Diagnostics) -> Vocabulary {
    let mut vocabulary = Vocabulary::default();
    let all = |section| specs.iter().flat_map(move |spec| spec.section(section));
    for line in all(Section::Sorts) {
        let sorts = log.attempt(|| line.sorts()).unwrap_or_default();
        vocabulary.sorts.extend(sorts.into_iter().map(|sort| line.source.slice(sort).into()));
    }
    for section in [Section::Constructors, Section::Operations] {
        for line @ Line { source, .. } in all(section) {
            log.attempt(|| {
                let declared = line.operation()?;
                let params = declared.params.iter().map(|&sort| vocabulary.sort(source, sort));
                let params = params.collect::<Fallible<Vec<_>>>()?;
                let result = vocabulary.sort(source, declared.result)?;
                let is_constructor = section == Section::Constructors;
                for name in declared.names {
                    let (name, params) = (source.at(name), params.clone());
                    vocabulary.declare(Operation { name, params, result, is_constructor });
                }
                Ok(())
            });
        }
    }
    vocabulary
}

/// A variable keeps its sort in later files, until it is declared again.
fn check_rules<'a>(
    specs: &'a [Spec],
    vocabulary: &Vocabulary,
    log: &mut Diagnostics,
) -> Vec<Equation<'a>> {
    let (mut variables, mut equations) = (Variables::default(), Vec::new());
    for spec in specs {
        for line @ Line { source, .. } in spec.section(Section::Variables) {
            log.attempt(|| {
                let declared = line.variables()?;
                let sort = vocabulary.sort(source, declared.result)?;
                variables
                    .extend(declared.names.iter().map(|&name| (source.slice(name).into(), sort)));
                Ok(())
            });
        }
        for line in spec.section(Section::Rules) {
            equations.extend(log.attempt(|| check_rule(line, vocabulary, &variables)));
        }
    }
    equations
}

fn check_rule<'a>(
    line: &'a Line,
    vocabulary: &Vocabulary,
    variables: &Variables,
) -> Fallible<Equation<'a>> {
    let (source, parsed) = (&line.source, line.equation()?);
    let mut terms = Vec::new();
    for sides in parsed.terms.chunks(2) {
        let [left, right] =
            [&sides[0], &sides[1]].map(|nodes| Checker { vocabulary, variables, source, nodes });
        // Either side may be the one that settles the sort of both.
        let (items, sort) = left.check(None).or_else(|error| {
            right.check(None).and_then(|(_, sort)| left.check(Some(sort))).map_err(|_| error)
        })?;
        terms.extend([items, right.check(Some(sort))?.0]);
    }
    match terms[0][0] {
        Item::Operation(head) => {
            Ok(Equation { source, head, terms, equalities: parsed.equalities })
        }
        Item::Variable(name) => Err(source.error(name, "the left side of a rule is a variable")),
    }
}

impl Names {
    fn new(title: String, vocabulary: Vocabulary) -> Fallible<(Signature, Self)> {
        let mut signature = Signature::default();
        let sorts: Vec<_> = vocabulary.sorts.iter().map(|s| signature.declare_type(s, 0)).collect();
        let types: Vec<_> = sorts.iter().copied().map(Type::constant).collect();
        let operations = &vocabulary.operations;
        let profile = |index: usize| {
            let Operation { name, params, .. } = &operations[index];
            let params = params.iter().map(|sort| types[sort.0].clone());
            (name.source.slice(name.span), params.collect::<Vec<_>>())
        };
        let mut symbols = vec![Symbol::LITERAL; operations.len()];
        let mut constructors = vec![Vec::new(); sorts.len()];
        for (index, operation) in operations.iter().enumerate() {
            if operation.is_constructor {
                constructors[operation.result.0].push(index);
                continue;
            }
            let ((name, params), result) = (profile(index), types[operation.result.0].clone());
            symbols[index] = signature
                .declare_function(name, Role::InertFunction, params, result)
                .map_err(|full| operation.name.error(full.to_string()))?;
        }
        for (&data, members) in sorts.iter().zip(&constructors) {
            let widest = members.iter().map(|&i| &operations[i]).max_by_key(|op| op.params.len());
            let Some(widest) = widest else { continue };
            let declared = signature
                .declare_constructors(data, members.iter().copied().map(profile))
                .map_err(|full| widest.name.error(full.to_string()))?;
            members.iter().zip(declared).for_each(|(&index, &symbol)| symbols[index] = symbol);
        }
        Ok((signature, Self { title, vocabulary, types, symbols }))
    }

    /// Builds a tree from its nodes in pre-order, last node first.
    fn build<T>(
        &self,
        items: &[Item],
        app: fn(Symbol, Children<T>) -> T,
        variable: impl Fn(Span) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        let mut built = Vec::new();
        for &item in items.iter().rev() {
            let node = match item {
                Item::Variable(name) => variable(name)?,
                Item::Operation(index) => {
                    let first = built.len() - self.vocabulary.operations[index].params.len();
                    app(self.symbols[index], built.drain(first..).rev().collect())
                }
            };
            built.push(node);
        }
        built.reverse();
        Ok(built)
    }

    fn clause(&self, Equation { source, terms, equalities, .. }: &Equation) -> Fallible<Clause> {
        let bound: IndexSet<&str> = (terms[0].iter())
            .filter_map(|item| match *item {
                Item::Variable(name) => Some(source.slice(name)),
                Item::Operation(_) => None,
            })
            .collect();
        let var = |span| {
            let name = source.slice(span);
            bound.get_index_of(name).map(|number| Var(number as u32)).ok_or_else(|| {
                let cause = format!("the variable {} does not occur on the left", quote(name));
                source.error(span, cause)
            })
        };
        let expr = |items: &[Item]| -> Fallible<Expr> {
            Ok(self.build(items, Expr::App, |name| var(name).map(Expr::Var))?.remove(0))
        };
        let guard = |(sides, &equal): (&[Vec<Item>], &bool)| {
            let test = if equal { Builtin::Equal } else { Builtin::NotEqual };
            Ok(Guard::Test(Expr::App(test.symbol(), [expr(&sides[0])?, expr(&sides[1])?].into())))
        };
        Ok(Clause {
            patterns: self
                .build(&terms[0][1..], Pattern::App, |name| var(name).map(Pattern::Var))?,
            body: expr(&terms[1])?,
            guards: terms[2..].chunks(2).zip(equalities).map(guard).collect::<Fallible<_>>()?,
            variables: bound.iter().map(|&name| name.into()).collect(),
        })
    }

    fn line_query(&self, line: &Line, expected: Option<Sort>) -> Fallible<Query> {
        let (variables, nodes) = (&Variables::default(), &line.query()?);
        let checker =
            Checker { vocabulary: &self.vocabulary, variables, source: &line.source, nodes };
        let (items, sort) = checker.check(expected)?;
        let expr = self.build(&items, Expr::App, |_| unreachable!("no variable is declared"))?;
        Ok(Query { expr: { expr }.remove(0), variables: 0, ty: self.types[sort.0].clone() })
    }

    /// The term that is all of `source`.
    pub fn query(
        &self,
        Location { source, span }: &Location,
        expected: Option<&Type>,
    ) -> Fallible<Query> {
        let line = Line { source: source.clone(), span: *span };
        let sort = self.types.iter().position(|ty| Some(ty) == expected).map(Sort);
        let query = self.line_query(&line, sort)?;
        if expected.is_some_and(|expected| !query.ty.is_instance_of(expected)) {
            return Err(source.error(line.span, "no REC term has the type that is needed here"));
        }
        Ok(query)
    }

    /// The symbol of this name, unless there are several.
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        match self.vocabulary.named(name) {
            &[only] => Some(self.symbols[only]),
            _ => None,
        }
    }
}
