//! REC to Maude.

use lopper_heap::Symbol;
use lopper_program::{Clause, Expr, Guard, Pattern};
use lopper_term::{Builtin, Role, Signature};

use super::sorts::{sort_of, sorts};
use crate::document::Document;
use crate::print::{Constants, Printer};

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
    for function in program.functions() {
        let equations = function.equations.iter();
        lines
            .extend(equations.map(|clause| equation(signature, &printer, function.symbol, clause)));
    }
    lines.push("endfm".into());
    let terms = document.commands().iter().map(|it| printer.show_expr(&it.query.expr, &[]));
    lines.extend(terms.map(|term| format!("red {term} .")));
    lines.join("\n") + "\nquit\n"
}

fn equation(signature: &Signature, printer: &Printer, function: Symbol, clause: &Clause) -> String {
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
    let sides = format!("{} = {}", printer.show_pattern(&left, &variables), show(&clause.body));
    match conditions.collect::<Vec<_>>().join(" /\\ ") {
        none if none.is_empty() => format!("  eq {sides} ."),
        conditions => format!("  ceq {sides} if {conditions} ."),
    }
}
