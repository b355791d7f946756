//! REC to Maude.

use lopper_heap::Symbol;
use lopper_language::{Constants, Printer};
use lopper_program::{Clause, Expr, Function, Guard, Pattern};
use lopper_signature::{Builtin, Role, Signature};

use super::clogging::exclusive;
use super::first_order::is_unordered;
use super::sorts::{sort_of, sorts};
use crate::document::Document;

/// Words of Maude's syntax, and of the `TRUTH` module that provides `=/=`.
const RESERVED: &str = "Bool Universal ceq cmb cq crl ctor else endfm endm eq ex false fi fmod if \
    in inc is mb mod msg msgs op ops owise pr rl sort sorts subsort subsorts then to true us var vars";

/// Maude reads `_` as a place for an argument and `"` as the start of a string.
fn escape(name: &str) -> String {
    if RESERVED.split(' ').any(|word| word == name) {
        return format!("${name}");
    }
    let escape = |character: char| match character {
        '_' => "-".into(),
        '"' => "^".into(),
        '\'' => "'".into(),
        _ if character.is_ascii_alphanumeric() => character.to_string(),
        _ => format!("$u{:x}$", character as u32),
    };
    // `---` would start a comment.
    let mark = if name.starts_with('_') { "$" } else { "" };
    name.chars().map(escape).fold(mark.into(), |name: String, piece: String| name + &piece)
}

pub(super) fn convert(document: &Document, title: &str) -> String {
    let (program, signature) = (document.program(), document.program().signature());
    let printer = Printer::new(
        signature,
        Constants::Bare,
        |symbol| escape(&signature[symbol].name),
        |data| escape(&signature[data].name),
    );
    let settings = ["include BOOL", "show command", "print mixfix"];
    let mut lines: Vec<_> = settings.iter().map(|setting| format!("set {setting} off .")).collect();
    lines.extend([format!("fmod REC-{} is", escape(title)), "  protecting TRUTH .".into()]);
    lines.extend(sorts(signature).map(|sort| format!("  sort {} .", printer.type_name(sort))));

    let constructors = sorts(signature).flat_map(|sort| signature[sort].constructors.clone());
    for symbol in constructors.chain(program.functions().map(|function| function.symbol)) {
        let info = &signature[symbol];
        let params: String = info.params.iter().map(|ty| printer.show_type(ty) + " ").collect();
        let (name, result) = (printer.name(symbol), printer.show_type(&info.result));
        let attributes = if info.role == Role::Constructor { " [ctor]" } else { "" };
        lines.push(format!("  op {name} : {params}-> {result}{attributes} ."));
    }
    lines.extend(program.functions().flat_map(|it| definition(document, &printer, it)));
    lines.push("endfm".into());
    let terms = document.commands().iter().map(|it| printer.show_expr(&it.query.expr, &[]));
    lines.extend(terms.map(|term| format!("red {term} .")));
    lines.join("\n") + "\nquit\n"
}

/// Equations in tiers, so that each comes in a later tier than the earlier ones that it may overlap.
fn tiers<'f>(signature: &Signature, equations: &'f [Clause]) -> Vec<Vec<&'f Clause>> {
    let mut tiers: Vec<Vec<&Clause>> = Vec::new();
    for clause in equations {
        let overlaps =
            |tier: &Vec<&Clause>| tier.iter().any(|it| !exclusive(signature, it, clause));
        let place = tiers.iter().rposition(overlaps).map_or(0, |last| last + 1);
        tiers.resize_with(tiers.len().max(place + 1), Vec::new);
        tiers[place].push(clause);
    }
    tiers
}

/// Maude promises no order among equations, but tries those with `owise` last. That orders two
/// tiers, and each further one takes a helper. A helper's stuck calls have no sort, so the call of
/// the function itself is what stays stuck.
fn definition(document: &Document, printer: &Printer, function: &Function) -> Vec<String> {
    let (signature, symbol) = (document.program().signature(), function.symbol);
    // Tiers make Maude several times slower.
    let tiers = match is_unordered(document, function) {
        true => vec![function.equations.iter().collect()],
        false => tiers(signature, &function.equations),
    };
    let params: Vec<_> = signature[symbol].params.iter().map(|ty| printer.show_type(ty)).collect();
    let result = printer.show_type(&signature[symbol].result);
    let args: Vec<_> = params.iter().zip(1..).map(|(sort, n)| format!("X{n}:{sort}")).collect();
    let args = if args.is_empty() { String::new() } else { format!("({})", args.join(", ")) };
    let (mut name, mut lines) = (printer.name(symbol).to_string(), Vec::new());
    for (place, tier) in tiers.iter().enumerate() {
        let is_last_resort = place > 0 && place + 1 == tiers.len();
        if place > 0 && !is_last_resort {
            let helper = format!("{}${place}", printer.name(symbol));
            let params: String = params.iter().map(|sort| format!("{sort} ")).collect();
            lines.push(format!("  op {helper} : {params}-> [{result}] ."));
            let found = format!("R:{result}");
            lines.push(format!(
                "  ceq {name}{args} = {found} if {found} := {helper}{args} [owise] ."
            ));
            name = helper;
        }
        let attributes = if is_last_resort { " [owise]" } else { "" };
        let show = |it| equation(signature, printer, (symbol, &name), it);
        lines.extend(tier.iter().map(|it| format!("  {}{attributes} .", show(it))));
    }
    lines
}

/// An equation of `function`, with `name` at the root of its left side.
fn equation(
    signature: &Signature,
    printer: &Printer,
    (function, name): (Symbol, &str),
    clause: &Clause,
) -> String {
    let left = Pattern::App(function, clause.patterns.clone().into());
    // Each variable is written with its sort, as `X:Nat`.
    let mut variables = clause.variables.clone();
    for parent in left.descendants() {
        let Pattern::App(symbol, args) = parent else { continue };
        for (arg, ty) in args.iter().zip(&signature[*symbol].params) {
            if let Pattern::Var(var) = arg {
                let name = escape(&clause.variables[var.index()]);
                variables[var.index()] =
                    format!("{name}:{}", printer.type_name(sort_of(ty))).into();
            }
        }
    }
    let show = |expr| printer.show_expr(expr, &variables);
    let conditions = clause.guards.iter().map(|(Guard::Test(test) | Guard::Let(_, test))| {
        let equal = matches!(test, Expr::App(symbol, _) if *symbol == Builtin::Equal.symbol());
        let sides: Vec<_> = test.children().iter().map(show).collect();
        sides.join(if equal { " = " } else { " =/= " })
    });
    let left = printer.show_pattern(&left, &variables).replacen(printer.name(function), name, 1);
    let sides = format!("{left} = {}", show(&clause.body));
    match conditions.collect::<Vec<_>>().join(" /\\ ") {
        none if none.is_empty() => format!("eq {sides}"),
        conditions => format!("ceq {sides} if {conditions}"),
    }
}
