//! Type equations, solved as they are found.
//!
//! This is [`crate::mgu`] made incremental, over an arena. An occurs check at each equation would
//! be quadratic on a deep term, so [`Inference::check_occurs`] makes one for all of them.

use lopper_limits::deep;
use rustc_hash::FxHashMap;

use crate::{Type, TypeHead, TypeSymbol, TypeVar};

/// A type that an [`Inference`] is still solving for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(u32);

impl Slot {
    fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
struct Node {
    /// `None` is a flexible variable, and [`TypeHead::Var`] a rigid one.
    head: Option<TypeHead>,
    first_arg: u32,
    arity: u32,
}

/// The first equation that made a type contain itself.
#[derive(Clone, Copy, Debug)]
pub struct Circular<Blame> {
    /// Its two sides.
    pub sides: [Slot; 2],
    /// What it was given with.
    pub blame: Blame,
}

/// A set of type equations in solved form. Each carries a `Blame`, such as a place in a file.
pub struct Inference<Blame> {
    nodes: Vec<Node>,
    args: Vec<Slot>,
    /// The union-find parent of each node.
    links: Vec<Slot>,
    equations: Vec<Circular<Blame>>,
    /// The links that the equation at hand has overwritten, to restore if it fails.
    trail: Vec<(Slot, Slot)>,
    pending: Vec<[Slot; 2]>,
    ground: FxHashMap<Type, Slot>,
    /// One more than the largest rigid variable.
    rigid: u32,
}

impl<Blame> Default for Inference<Blame> {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            args: Vec::new(),
            links: Vec::new(),
            equations: Vec::new(),
            trail: Vec::new(),
            pending: Vec::new(),
            ground: FxHashMap::default(),
            rigid: 0,
        }
    }
}

impl<Blame: Copy> Inference<Blame> {
    /// Stands in a [sketch](Self::sketch) for what was left out.
    pub const ELIDED: TypeVar = TypeVar(u32::MAX);

    fn add(&mut self, head: Option<TypeHead>, args: &[Slot]) -> Slot {
        let slot = Slot(self.nodes.len() as u32);
        self.nodes.push(Node { head, first_arg: self.args.len() as u32, arity: args.len() as u32 });
        self.args.extend(args);
        self.links.push(slot);
        slot
    }

    /// A new flexible variable.
    pub fn fresh(&mut self) -> Slot {
        self.add(None, &[])
    }

    /// `head` applied to `args`. A variable is rigid: it equals only itself.
    pub fn app(&mut self, head: TypeHead, args: &[Slot]) -> Slot {
        if let TypeHead::Var(var) = head {
            self.rigid = self.rigid.max(var.0 + 1);
        }
        self.add(Some(head), args)
    }

    /// A symbol without arguments.
    pub fn constant(&mut self, symbol: TypeSymbol) -> Slot {
        self.app(TypeHead::Data(symbol), &[])
    }

    /// A declared type, with `vars[n]` for its variable `n`. Fresh ones are added as needed.
    pub fn instantiate(&mut self, ty: &Type, vars: &mut Vec<Slot>) -> Slot {
        if let TypeHead::Var(TypeVar(number)) = ty.head() {
            while vars.len() <= number as usize {
                vars.push(self.fresh());
            }
            return vars[number as usize];
        } else if let Some(&slot) = self.ground.get(ty) {
            return slot;
        }
        let args: Vec<_> =
            deep(|| ty.args().iter().map(|arg| self.instantiate(arg, vars)).collect());
        let slot = self.app(ty.head(), &args);
        if ty.is_ground() {
            self.ground.insert(ty.clone(), slot);
        }
        slot
    }

    fn link(&mut self, from: Slot, to: Slot) {
        let old = std::mem::replace(&mut self.links[from.index()], to);
        self.trail.push((from, old));
    }

    fn find(&mut self, mut slot: Slot) -> Slot {
        loop {
            let parent = self.links[slot.index()];
            let grandparent = self.links[parent.index()];
            if parent == grandparent {
                return parent;
            }
            self.link(slot, grandparent);
            slot = grandparent;
        }
    }

    fn arg_range(&self, slot: Slot) -> std::ops::Range<usize> {
        let Node { first_arg, arity, .. } = self.nodes[slot.index()];
        first_arg as usize..(first_arg + arity) as usize
    }

    /// What is known to stand at the root of `slot`.
    pub fn head(&mut self, slot: Slot) -> Option<TypeHead> {
        let root = self.find(slot);
        self.nodes[root.index()].head
    }

    /// Adds an equation, unless it clashes: then nothing changes.
    #[must_use]
    pub fn unify(&mut self, left: Slot, right: Slot, blame: Blame) -> bool {
        let solved = self.merge([left, right]);
        if !solved {
            while let Some((slot, old)) = self.trail.pop() {
                self.links[slot.index()] = old;
            }
        } else if !self.trail.is_empty() {
            self.equations.push(Circular { sides: [left, right], blame });
        }
        solved
    }

    fn merge(&mut self, sides: [Slot; 2]) -> bool {
        self.trail.clear();
        self.pending.clear();
        self.pending.push(sides);
        while let Some(sides) = self.pending.pop() {
            let [left, right] = sides.map(|side| self.find(side));
            let (one, other) = (self.nodes[left.index()], self.nodes[right.index()]);
            if left == right {
            } else if one.head.is_none() {
                self.link(left, right);
            } else if other.head.is_none() {
                self.link(right, left);
            } else if (one.head, one.arity) == (other.head, other.arity) {
                self.link(left, right);
                let pairs = self.arg_range(left).zip(self.arg_range(right));
                self.pending.extend(pairs.map(|(i, j)| [self.args[i], self.args[j]]));
            } else {
                return false;
            }
        }
        true
    }

    /// The occurs check for all equations. On failure, only those before the culprit still hold.
    pub fn check_occurs(&mut self) -> Result<(), Circular<Blame>> {
        if self.is_acyclic() {
            return Ok(());
        }
        let (mut sound, mut circular) = (0, self.equations.len());
        while circular - sound > 1 {
            let middle = sound.midpoint(circular);
            self.replay(middle);
            *(if self.is_acyclic() { &mut sound } else { &mut circular }) = middle;
        }
        self.replay(sound);
        let culprit = self.equations[sound];
        self.equations.truncate(sound);
        Err(culprit)
    }

    fn replay(&mut self, count: usize) {
        self.links.iter_mut().zip(0..).for_each(|(link, index)| *link = Slot(index));
        for index in 0..count {
            self.merge(self.equations[index].sides);
        }
    }

    /// Kahn's algorithm: peels off the classes that no other has as an argument.
    fn is_acyclic(&mut self) -> bool {
        let slots = (0..self.nodes.len() as u32).map(Slot);
        let mut roots: Vec<_> = slots.filter(|&slot| self.links[slot.index()] == slot).collect();
        let mut parents = vec![0_u32; self.nodes.len()];
        for &root in &roots {
            for index in self.arg_range(root) {
                parents[self.find(self.args[index]).index()] += 1;
            }
        }
        let mut left = roots.len();
        roots.retain(|root| parents[root.index()] == 0);
        while let Some(root) = roots.pop() {
            left -= 1;
            for index in self.arg_range(root) {
                let arg = self.find(self.args[index]);
                parents[arg.index()] -= 1;
                if parents[arg.index()] == 0 {
                    roots.push(arg);
                }
            }
        }
        left == 0
    }

    /// The solutions for `slots`, once [`Self::check_occurs`] has passed.
    ///
    /// Flexible variables are numbered as they first appear, after the rigid ones.
    pub fn solutions(&mut self, slots: impl IntoIterator<Item = Slot>) -> Vec<Type> {
        let mut reading = Reading { done: FxHashMap::default(), next: self.rigid, fuel: 0 };
        let read = |slot| {
            reading.fuel = usize::MAX;
            self.read(slot, &mut reading)
        };
        slots.into_iter().map(read).collect()
    }

    /// As [`Self::solutions`], at any time, but with about `size` nodes of each at most.
    pub fn sketch<const N: usize>(&mut self, slots: [Slot; N], size: usize) -> [Type; N] {
        let mut reading = Reading { done: FxHashMap::default(), next: self.rigid, fuel: 0 };
        slots.map(|slot| {
            reading.fuel = size;
            self.read(slot, &mut reading)
        })
    }

    /// The solution so far for `slot`, as [`Self::solutions`] gives it, unless it is large or circular.
    pub fn solution_so_far(&mut self, slot: Slot) -> Option<Type> {
        let mut reading = Reading { done: FxHashMap::default(), next: self.rigid, fuel: 1024 };
        Some(self.read(slot, &mut reading)).filter(|_| reading.fuel > 0)
    }

    /// The solution so far for `slot`, if it has fewer than `size` distinct nodes.
    pub(crate) fn small_solution(&mut self, slot: Slot, size: usize) -> Option<Type> {
        let mut reading = Reading { done: FxHashMap::default(), next: 0, fuel: size };
        Some(self.read(slot, &mut reading)).filter(|_| reading.fuel > 0)
    }

    fn read(&mut self, slot: Slot, reading: &mut Reading) -> Type {
        let root = self.find(slot);
        if let Some(ty) = reading.done.get(&root) {
            return ty.clone();
        } else if reading.fuel == 0 {
            return Type::var(Self::ELIDED);
        }
        reading.fuel -= 1;
        let ty = match self.nodes[root.index()].head {
            Some(head) => deep(|| {
                Type::new(head, self.arg_range(root).map(|i| self.read(self.args[i], reading)))
            }),
            None => {
                reading.next += 1;
                Type::var(TypeVar(reading.next - 1))
            }
        };
        reading.done.insert(root, ty.clone());
        ty
    }
}

struct Reading {
    done: FxHashMap<Slot, Type>,
    /// The number for the next flexible variable.
    next: u32,
    fuel: usize,
}
