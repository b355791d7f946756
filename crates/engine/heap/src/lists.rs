//! Moving the elements of a list into a vector, and freeing them: what a search does at every node.

use crate::alloc::{args_of, free_list};
use crate::layout::IMMEDIATE;
use crate::{Head, Term};

impl Term {
    /// Takes apart a list of pairs that have the head `cons`. Pushes its elements, and returns what
    /// ends it.
    #[inline(always)]
    pub fn unroll(mut self, cons: Head, elements: &mut Vec<Term>) -> Term {
        assert!(cons.arity() == 2);
        // Locals stay in registers, as what a pointer might reach could not.
        let (mut length, room, start) =
            (elements.len(), elements.capacity(), elements.as_mut_ptr());
        let list = free_list(2);
        // SAFETY: a header that equals a new cell's says that ours is the only reference to a pair.
        // So its arguments are ours too, and it can join this thread's free list, which nothing else
        // touches meanwhile. Each element is written within the capacity before it is counted.
        unsafe {
            let mut free = *list;
            while let Some(cell) = self.cell()
                && *cell.cast::<u64>() == cons.header()
                && length < room
            {
                let args = args_of(cell);
                start.add(length).write(Self::from_word(*args));
                std::mem::forget(std::mem::replace(&mut self, Self::from_word(*args.add(1))));
                *args.cast() = std::mem::replace(&mut free, cell.cast());
                length += 1;
            }
            *list = free;
            elements.set_len(length);
        }
        if self.is_immediate() { self } else { self.unroll_plainly(cons, elements) }
    }

    /// The same for any list, which it leaves whole.
    #[inline(never)]
    fn unroll_plainly(self, cons: Head, elements: &mut Vec<Term>) -> Term {
        let mut rest = self.borrowed();
        while rest.cell_head() == Some(cons) {
            elements.push(rest.arg(0).to_term());
            rest = rest.arg(1);
        }
        rest.to_term()
    }

    /// As [`Vec::clear`], but quicker for terms that are alike, small and flat.
    #[inline(always)]
    pub fn drop_all(terms: &mut Vec<Term>) {
        if let Some(head) = terms.last().and_then(Term::cell_head) {
            let list = free_list(head.arity());
            // SAFETY: the arity and the free list are those of the head.
            unsafe {
                match head.arity() {
                    1 => pop_flat::<1>(terms, head, list),
                    2 => pop_flat::<2>(terms, head, list),
                    3 => pop_flat::<3>(terms, head, list),
                    4 => pop_flat::<4>(terms, head, list),
                    _ => {}
                }
            }
        }
        terms.clear();
    }
}

/// Frees the last terms while they are unshared cells of `head`, with `N` immediate arguments.
///
/// # Safety
/// `N` is the arity of `head`, and `list` is this thread's free list for it.
#[inline(always)]
unsafe fn pop_flat<const N: usize>(terms: &mut Vec<Term>, head: Head, list: *mut *mut u64) {
    let mut kept = &terms[..];
    // SAFETY: a header that equals a new cell's says that ours is the only reference to a cell of
    // `N` arguments. Immediates need no freeing, so it can join this thread's free list, which
    // nothing else touches meanwhile. The vector forgets each term that is freed.
    unsafe {
        let mut free = *list;
        while let [rest @ .., last] = kept
            && let Some(cell) = last.cell()
            && *cell.cast::<u64>() == head.header()
            && (0..N).fold(IMMEDIATE, |all, index| all & *args_of(cell).add(index)) != 0
        {
            *args_of(cell).cast() = std::mem::replace(&mut free, cell.cast());
            kept = rest;
        }
        *list = free;
        terms.set_len(kept.len());
    }
}
