//! Rewriting in place, which no other holder of a term may notice.

use lopper_heap::{Cursor, Mark, MarkOwner, Term, live_cells};
use proptest::prelude::*;

use crate::model::{BOX, PAIR, Tree, trees_of};

const MARK: Mark = Mark::new(1).unwrap();

/// Each number is taken modulo what is possible at the time.
#[derive(Clone, Debug)]
enum Move {
    Descend(usize),
    Ascend(usize),
    Replace(Tree),
    /// Replaces the focus by a pair of the terms at two levels.
    Graft(usize, usize),
    /// Keeps a clone of the term at a level.
    Hold(usize),
    Release,
    Mark(usize),
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let one = prop_oneof![
        6 => (0..2usize).prop_map(Move::Descend),
        1 => (0..60usize).prop_map(Move::Ascend),
        3 => trees_of(&[BOX, PAIR]).prop_map(Move::Replace),
        1 => (0..60usize, 0..60usize).prop_map(|(a, b)| Move::Graft(a, b)),
        2 => (0..60usize).prop_map(Move::Hold),
        1 => Just(Move::Release),
        1 => (0..60usize).prop_map(Move::Mark),
    ];
    prop::collection::vec(one, 0..50)
}

fn follow(mut model: Tree, moves: Vec<Move>) {
    let mut cursor = Cursor::new(model.term());
    let (mut path, mut held) = (Vec::new(), Vec::new());
    for step in moves {
        let levels = path.len() + 1;
        let mut replacement = None;
        match step {
            Move::Descend(index) => {
                if let Some(index) = index.checked_rem(model.at(&path).args().len()) {
                    cursor.descend(index);
                    path.push(index);
                    assert_eq!(cursor.index_at(levels), index);
                }
            }
            Move::Ascend(level) => {
                cursor.ascend_to(level % levels);
                path.truncate(level % levels);
            }
            Move::Replace(tree) => replacement = Some((tree.term(), tree)),
            Move::Graft(a, b) => {
                let terms = [a, b].map(|level| cursor.at(level % levels).clone());
                let trees = [a, b].map(|level| model.at(&path[..level % levels]).clone());
                replacement = Some((Term::app(PAIR, terms), Tree::App(PAIR, trees.into())));
            }
            Move::Hold(level) => {
                let level = level % levels;
                held.push((cursor.at(level).clone(), model.at(&path[..level]).clone()));
            }
            Move::Release => assert!(held.pop().is_none_or(|(term, tree)| tree.describes(&term))),
            Move::Mark(level) => cursor.at(level % levels).set_mark(MARK),
        }
        // Looking at an ancestor makes the cursor wary of it, so this looks only now and then.
        if let Some((term, tree)) = replacement {
            cursor.replace(term);
            *model.at(&path) = tree;
            if held.len() % 3 == 2 {
                assert!((0..path.len()).all(|level| !cursor.at(level).has_mark(MARK)));
            }
        }
        assert_eq!(cursor.depth(), path.len());
        assert!(model.at(&path).describes(cursor.focus()));
    }
    assert!(model.describes(cursor.at(0)));
    assert!(held.iter().all(|(term, tree)| tree.describes(term)));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_cursor_acts_as_if_terms_were_persistent(tree in trees_of(&[BOX, PAIR]), moves in moves()) {
        let baseline = live_cells();
        follow(tree, moves);
        prop_assert_eq!(live_cells(), baseline);
    }
}

#[test]
fn an_unshared_term_is_changed_in_place() {
    let mut cursor = Cursor::new(Term::app(BOX, [Term::int(1)]));
    let word = cursor.focus().word();
    cursor.descend(0);
    cursor.replace(Term::int(2));
    assert_eq!(cursor.at(0).word(), word);
}

#[test]
fn marks_last_until_another_owner_claims_them() {
    let (first, second) = (MarkOwner::default(), MarkOwner::default());
    let (term, twin) = (Term::app(BOX, [Term::int(1)]), Term::app(BOX, [Term::int(1)]));
    first.claim();
    term.set_mark(MARK);
    first.claim();
    assert!(term.has_mark(MARK) && !term.has_mark(Mark::new(0).unwrap()) && !twin.has_mark(MARK));
    assert!(term == twin && term.head() == Some(BOX));
    second.claim();
    assert!(!term.has_mark(MARK));
}

#[test]
fn a_cell_that_is_used_again_has_no_marks() {
    let term = Term::app(BOX, [Term::int(1)]);
    term.set_mark(MARK);
    let word = term.word();
    drop(term);
    let next = Term::app(BOX, [Term::int(2)]);
    assert!(next.word() == word && !next.has_mark(MARK));
}
