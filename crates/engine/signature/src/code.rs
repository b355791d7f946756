//! Terms as data: the type `Code` of the bundled file `meta`.

use lopper_heap::{Symbol, Term, TermRef, View};

use crate::reflection::Reflection;
use crate::{Builtin, NIL, Signature, as_cons, list, nil};

/// The root of a value of the type `Code`. Its cases are that type's constructors, in order.
#[derive(Clone, Debug)]
pub enum Code {
    /// A symbol and the codes of all its arguments.
    Call(Symbol, Vec<Term>),
    /// A symbol that is passed by name.
    Name(Symbol),
    /// A number.
    Integer(Term),
    /// A string.
    Text(Term),
    /// The codes of a list's elements.
    Items(Vec<Term>),
    /// A variable or an unknown, as it is written.
    Variable(Box<str>),
}

impl Reflection {
    /// `code` as a term.
    pub fn encode(&self, signature: &Signature, code: Code) -> Term {
        let [call, name, integer, text, items, variable] = self.constructors;
        let name_of = |symbol: Symbol| Term::string(&*self.names[symbol.index()]);
        let all = |codes: Vec<Term>| list(codes.into_iter(), nil());
        match code {
            Code::Call(symbol, args) => signature.app(call, [name_of(symbol), all(args)]),
            Code::Name(symbol) => signature.app(name, [name_of(symbol)]),
            Code::Integer(value) => signature.app(integer, [value]),
            Code::Text(value) => signature.app(text, [value]),
            Code::Items(elements) => signature.app(items, [all(elements)]),
            Code::Variable(written) => signature.app(variable, [Term::string(written)]),
        }
    }

    /// The root of a `Code` without stuck parts, unless it has a wrong name or a wrong arity.
    pub fn view(&self, signature: &Signature, code: TermRef<'_>) -> Option<Code> {
        let [call, name, integer, text, items, _] = self.constructors;
        let named = || self.symbols.get(as_str(code.arg(0))?);
        Some(match code.symbol()? {
            case if case == call => {
                let args = elements(code.arg(1))?;
                let fits = |symbol: &&Symbol| match Builtin::of(**symbol) {
                    Some(Builtin::Apply) => (2..=Signature::MAX_ARITY + 1).contains(&args.len()),
                    _ => signature[**symbol].params.len() == args.len(),
                };
                Code::Call(*named()?.iter().find(fits)?, args)
            }
            case if case == name => {
                // Operators and special forms cannot be passed by name.
                let is_passable = |symbol: &&Symbol| {
                    let is_named = Builtin::of(**symbol).is_none_or(Builtin::is_named);
                    is_named && **symbol != crate::CONS.symbol() && !signature.is_tuple(**symbol)
                };
                let symbol = *named()?.iter().find(is_passable)?;
                (!signature[symbol].params.is_empty()).then_some(Code::Name(symbol))?
            }
            case if case == integer => Code::Integer(code.arg(0).to_term()),
            case if case == text => Code::Text(code.arg(0).to_term()),
            case if case == items => Code::Items(elements(code.arg(0))?),
            _ => Code::Variable(as_str(code.arg(0))?.into()),
        })
    }
}

fn as_str(term: TermRef<'_>) -> Option<&str> {
    if let View::Str(text) = term.view() { Some(text) } else { None }
}

fn elements(mut rest: TermRef<'_>) -> Option<Vec<Term>> {
    let mut all = Vec::new();
    while let Some((first, tail)) = as_cons(rest) {
        all.push(first.to_term());
        rest = tail;
    }
    (rest.symbol() == Some(NIL)).then_some(all)
}
