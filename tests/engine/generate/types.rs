//! The types that generated programs use: one for each way that a term can be laid out.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// The one type variable.
    Var,
    Data(&'static str, Vec<Ty>),
    Function(Vec<Ty>, Box<Ty>),
}

pub const BOOL: Ty = Ty::named("Bool");
pub const INT: Ty = Ty::named("Int");
pub const STRING: Ty = Ty::named("String");
pub const COLOUR: Ty = Ty::named("Colour");
pub const NAT: Ty = Ty::named("Nat");
/// A Peano type whose successor is declared first.
pub const REV: Ty = Ty::named("Rev");
pub const EXP: Ty = Ty::named("Exp");

/// The types that need no built-in and no parameter, so that REC has them too.
pub const PLAIN: [&str; 8] = ["Colour", "Note", "Nat", "Rev", "Ext", "Bits", "Bin", "Wide"];
pub const OTHERS: [&str; 3] = ["Unit", "Record", "Exp"];

pub struct Constructor {
    pub name: &'static str,
    pub fields: Vec<Ty>,
}

impl Ty {
    pub const fn named(name: &'static str) -> Self {
        Self::Data(name, Vec::new())
    }

    /// The type `name` applied to this one.
    pub fn within(&self, name: &'static str) -> Self {
        Self::Data(name, vec![self.clone()])
    }

    pub fn element(&self) -> Option<&Self> {
        match self {
            Self::Data("List", args) => args.first(),
            _ => None,
        }
    }

    /// Those of a declared type, or of `Bool`.
    pub fn constructors(&self) -> Vec<Constructor> {
        let Self::Data(name, args) = self else { return Vec::new() };
        let c = |name, fields: &[Ty]| Constructor { name, fields: fields.to_vec() };
        let atoms = |names: &'static str| names.split(' ').map(|name| c(name, &[])).collect();
        let (own, two) = (std::slice::from_ref(self), &[self.clone(), self.clone()]);
        match *name {
            "Bool" => atoms("false true"),
            "Unit" => atoms("Unit"),
            "Colour" => atoms("Red Green Blue"),
            "Note" => atoms("Do Di Re Ri Mi Fa Fi Sol Si La Li Ti"),
            "Nat" => vec![c("Z", &[]), c("S", own)],
            "Rev" => vec![c("Up", own), c("Ground", &[])],
            "Ext" => vec![c("Zero", &[]), c("Next", own), c("Infinity", &[])],
            "Bits" => vec![c("End", &[]), c("O", own), c("I", own)],
            "Bin" => vec![c("Nil", &[]), c("Fork", &[self.clone(), NAT, self.clone()])],
            "Wide" => {
                let fields = [COLOUR, NAT, Ty::named("Bits")].into_iter().cycle().take(11);
                vec![
                    c("Thin", &[NAT]),
                    c("Broad", &fields.chain([self.clone()]).collect::<Vec<_>>()),
                ]
            }
            "Record" => vec![c("Record", &[INT, NAT, STRING])],
            "Exp" => vec![
                c("A", &[]),
                c("B", &[]),
                c("Num", &[INT]),
                c("One", own),
                c("Two", two),
                c("Many", &[self.within("List")]),
            ],
            "Tree" => vec![c("Leaf", args), c("Node", two), c("Rose", &[self.within("List")])],
            "Option" => vec![c("None", &[]), c("Some", args)],
            "Pair" => vec![c("Pair", args)],
            _ => Vec::new(),
        }
    }

    /// The zero and the successor of a type that counts.
    pub fn peano(&self) -> Option<(&'static str, &'static str)> {
        match self {
            Self::Data("Nat", _) => Some(("Z", "S")),
            Self::Data("Rev", _) => Some(("Ground", "Up")),
            Self::Data("Ext", _) => Some(("Zero", "Next")),
            _ => None,
        }
    }

    /// Whether `target` is an instance of this type, given what its variable stands for so far.
    pub fn matches(&self, target: &Self, var: &mut Option<Self>) -> bool {
        let mut all = |ours: &[Self], theirs: &[Self]| {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.matches(b, var))
        };
        match (self, target) {
            (Self::Var, _) => var.get_or_insert_with(|| target.clone()) == target,
            (Self::Data(a, ours), Self::Data(b, theirs)) => a == b && all(ours, theirs),
            (Self::Function(ours, a), Self::Function(theirs, b)) => {
                all(ours, theirs) && a.matches(b, var)
            }
            _ => false,
        }
    }

    pub fn instance(&self, var: &Self) -> Self {
        let all = |types: &[Self]| types.iter().map(|ty| ty.instance(var)).collect();
        match self {
            Self::Var => var.clone(),
            Self::Data(name, args) => Self::Data(name, all(args)),
            Self::Function(params, result) => {
                Self::Function(all(params), Box::new(result.instance(var)))
            }
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Var => write!(f, "a"),
            Self::Data(name, args) => write!(f, "{}", app(name, args)),
            Self::Function(params, result) => write!(f, "({}) -> {result}", join(params, ", ")),
        }
    }
}

pub fn join(items: &[impl ToString], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

/// `name(args)`, or `name` alone.
pub fn app(name: &str, args: &[impl ToString]) -> String {
    if args.is_empty() { name.into() } else { format!("{name}({})", join(args, ", ")) }
}

pub fn tower(successor: &str, height: usize, base: &str) -> String {
    format!("{}{base}{}", format!("{successor}(").repeat(height), ")".repeat(height))
}
