//! Another way to cut a text into tokens, where the longest match makes it invalid.
//!
//! A grammar that only spells its tokens has `1-2` as a text even if `-2` is a number. To find the
//! cuts, the text is parsed down to its characters.

use indexmap::IndexMap;
use lopper_limits::{Budget, Limit};
use lopper_source::Span;

use crate::characters::Characters;
use crate::chart::valid_parse;
use crate::file::GrammarFile;
use crate::grammar::{Grammar, Lexeme, Nonterminal, Role, Symbol, Terminal};
use crate::pattern::{Patterns, TooManyStates};
use crate::problem::{Terminals, Token};
use crate::spelling::spell;
use crate::tree::Step;

/// The spans of tokens that make the text valid, if there are any. `tokens` show what is skipped.
pub fn recut(
    file: &GrammarFile,
    patterns: &mut Patterns,
    text: &str,
    tokens: &[Token],
    budget: &Budget,
) -> Result<Option<Vec<Span>>, Limit> {
    let spelled = Spelled::new(file, patterns, text, budget)?;
    let characters = spelled.characters(text, tokens);
    let Some(parse) = valid_parse(&spelled.grammar, spelled.start, &characters, budget)? else {
        return Ok(None);
    };
    let (mut spans, mut open, mut is_begun) = (Vec::<Span>::new(), Vec::new(), false);
    for &step in parse.steps() {
        match (step, open.last()) {
            (Step::Open(it), _) => {
                is_begun &= spelled.grammar.role(it) != Role::Spelling;
                open.push(it);
            }
            (Step::Close, _) => _ = open.pop(),
            (Step::Matched(number), Some(&parent)) if parent != spelled.gap => {
                let span = characters[number as usize].span;
                let is_spelled = parent.index() >= file.grammar.nonterminals().len();
                match spans.last_mut() {
                    Some(token) if is_begun && is_spelled => *token = token.to(span),
                    _ => spans.push(span),
                }
                is_begun = true;
            }
            _ => {}
        }
    }
    Ok(Some(spans))
}

/// A grammar in which each terminal of another is a spelling, with a gap after it.
struct Spelled {
    grammar: Grammar,
    start: Nonterminal,
    gap: Nonterminal,
    /// The terminal for what is skipped.
    skipped: Terminal,
    sets: IndexMap<Characters, Terminal>,
}

impl Spelled {
    fn new(
        file: &GrammarFile,
        patterns: &mut Patterns,
        text: &str,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (mut grammar, mut sets) = (Grammar::default(), IndexMap::new());
        file.grammar.nonterminals().for_each(|_| _ = grammar.nonterminal("", Role::Helper));
        let [start, gap] = [(); 2].map(|()| grammar.nonterminal("", Role::Helper));
        let skipped = grammar.terminal(Lexeme::Class(String::new()));
        grammar.add(start, vec![Symbol::Nonterminal(gap), Symbol::Nonterminal(file.start)]);
        grammar.add(gap, Vec::new());
        grammar.add(gap, vec![Symbol::Nonterminal(gap), Symbol::Terminal(skipped)]);
        let mut terminal = |grammar: &mut Grammar, set| {
            let fresh = || grammar.terminal(Lexeme::Class(String::new()));
            Symbol::Terminal(*sets.entry(set).or_insert_with(fresh))
        };
        let mut spellings = Vec::new();
        for entry in &file.lexicon.entries {
            // A sign stays in its productions, so that the chart can see brackets.
            if let Some(set) = patterns.as_set(entry.pattern) {
                spellings.push(terminal(&mut grammar, set.clone()));
                continue;
            }
            let left = grammar.nonterminal("", Role::Spelling);
            let automaton = patterns
                .automaton(entry.pattern)
                .or_else(|TooManyStates| patterns.automaton_for(entry.pattern, text, budget))?;
            spell(&mut grammar, left, automaton, &mut terminal);
            spellings.push(Symbol::Nonterminal(left));
        }
        for (left, right) in file.grammar.all_productions() {
            let spelled = |symbol: &Symbol| match *symbol {
                Symbol::Terminal(it) => vec![spellings[it.index()], Symbol::Nonterminal(gap)],
                phrase => vec![phrase],
            };
            grammar.add(left, right.iter().flat_map(spelled).collect());
        }
        Ok(Self { grammar, start, gap, skipped, sets })
    }

    /// A blank that was skipped may be part of a token after all, but a comment stays one.
    fn characters(&self, text: &str, tokens: &[Token]) -> Vec<Token> {
        let (mut known, mut spans) =
            (IndexMap::<_, Terminals>::new(), tokens.iter().map(|it| it.span).peekable());
        let token = |(at, character): (usize, char)| {
            while spans.next_if(|it| it.end() <= at).is_some() {}
            let is_skipped = spans.peek().is_none_or(|it| it.start() > at);
            let terminals = known.entry((character, is_skipped)).or_insert_with(|| {
                let sets = self.sets.iter().filter(|(set, _)| set.contains(character));
                let own =
                    sets.map(|(_, &it)| it).filter(|_| !is_skipped || character.is_whitespace());
                own.chain(is_skipped.then_some(self.skipped)).collect()
            });
            Token {
                span: Span::new(at, at + character.len_utf8()),
                width: 1,
                terminals: terminals.clone(),
            }
        };
        text.char_indices().map(token).collect()
    }
}
