//! Types as text.

use lopper_signature::{Inference, Type, TypeHead, TypeVar};

use super::printer::Printer;
use super::terms::BRIEF;

/// Sharing can make a type exponentially long. Past this many bytes it is cut.
const LONGEST: usize = 64 << 20;

/// `a` to `z`, then `a1` and so on.
pub(crate) fn variable_name(TypeVar(number): TypeVar) -> String {
    let letter = char::from(b'a' + (number % 26) as u8);
    if number < 26 { letter.into() } else { format!("{letter}{}", number / 26) }
}

impl Printer {
    /// A type, with the variables 0, 1 and so on as `a`, `b` and so on.
    pub fn show_type(&self, ty: &Type) -> String {
        self.type_text(ty, LONGEST, variable_name)
    }

    /// The start of a type whose variables have these names, by number.
    pub fn named_type(&self, ty: &Type, variables: &[String]) -> String {
        self.type_text(ty, 16 * BRIEF, |var| variables[var.0 as usize].clone())
    }

    /// The start of a type, for a message.
    pub fn brief_type(&self, ty: &Type) -> String {
        self.type_text(ty, BRIEF, variable_name)
    }

    /// The first variables have the `declared` names, and the others get names that differ from those.
    pub(crate) fn type_among(
        &self,
        ty: &Type,
        declared: &[impl AsRef<str>],
        longest: usize,
    ) -> String {
        self.type_text(ty, longest, |var| match declared.get(var.0 as usize) {
            Some(name) => name.as_ref().into(),
            None if var == Inference::<()>::ELIDED => "...".into(),
            None => (0..)
                .map(|number| variable_name(TypeVar(number)))
                .filter(|name| declared.iter().all(|it| it.as_ref() != name))
                .nth(var.0 as usize - declared.len())
                .unwrap_or_default(),
        })
    }

    pub(crate) fn type_text(
        &self,
        ty: &Type,
        longest: usize,
        variable: impl Fn(TypeVar) -> String,
    ) -> String {
        let mut text = String::new();
        let mut pending = vec![("", Some(ty))];
        while let Some((before, ty)) = pending.pop() {
            if text.len() > longest {
                return text + "...";
            }
            text += before;
            let Some(ty) = ty else { continue };
            let mut args = ty.args();
            match ty.head() {
                TypeHead::Var(var) => text += &variable(var),
                TypeHead::Data(data) => text += self.type_name(data),
                TypeHead::Function if args.len() == 1 => {
                    pending.push(("() -> ", args.split_off_last()))
                }
                TypeHead::Function => pending.push((" -> ", args.split_off_last())),
            }
            if let Some((first, rest)) = args.split_first() {
                pending.push((")", None));
                pending.extend(rest.iter().rev().map(|arg| (", ", Some(arg))));
                pending.push(("(", Some(first)));
            }
        }
        text
    }
}
