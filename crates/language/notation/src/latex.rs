//! Layouts as LaTeX, for math mode with `amsmath` and `amssymb`.

use crate::characters::{is_closer, is_letter};
use crate::layout::{Layout, Piece, PieceKind};

/// Signs and letters, and the names of their commands.
const COMMANDS: &str = "
    α alpha β beta γ gamma δ delta ε varepsilon ζ zeta η eta θ theta ι iota κ kappa λ lambda μ mu
    ν nu ξ xi π pi ρ rho σ sigma τ tau υ upsilon φ varphi χ chi ψ psi ω omega ϵ epsilon ϕ phi
    Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega ℓ ell
    ℕ mathbb{N} ℤ mathbb{Z} ℚ mathbb{Q} ℝ mathbb{R} ℂ mathbb{C} ℙ mathbb{P} 𝔹 mathbb{B} 𝕌 mathbb{U}
    ⟨ langle ⟩ rangle ⌊ lfloor ⌋ rfloor ⌈ lceil ⌉ rceil ∑ sum ∏ prod ∫ int √ surd ∂ partial
    ⊕ oplus ⊙ odot ⊗ otimes ⊖ ominus × times · cdot ∘ circ • bullet ± pm ÷ div ⋆ star † dagger
    ∧ wedge ∨ vee ¬ neg ∀ forall ∃ exists ⊤ top ⊥ bot ⊢ vdash ⊨ vDash □ Box ◇ Diamond ∞ infty
    ∪ cup ∩ cap ∈ in ∉ notin ⊂ subset ⊆ subseteq ⊃ supset ⊇ supseteq ∅ emptyset ∖ setminus
    ⊔ sqcup ⊓ sqcap ⊑ sqsubseteq ≤ leq ≥ geq ≠ neq ≡ equiv ≈ approx ∼ sim ≺ prec ≻ succ ∥ parallel
    → to ← leftarrow ↔ leftrightarrow ⇒ Rightarrow ⇐ Leftarrow ⇔ Leftrightarrow ↦ mapsto
    ↑ uparrow ↓ downarrow ⇓ Downarrow ⊸ multimap ▷ triangleright ◁ triangleleft … ldots
    -> to => Rightarrow <= leq >= geq != neq && wedge || vee |- vdash ... ldots
    \\ backslash ~ sim ^ text{\\textasciicircum} { { } } # # $ $ % % & mathbin{\\&} _ _";

/// The signs that LaTeX puts no space around, beside letters and closing brackets.
const ORDINARY: &str = "([{⟨⟦⌊⌈.…#$%@^/\\|!?⊤⊥∅∞¬∀∃∂√□◇";

/// Alphabets of mathematics: the first capital, and the command for their font.
const ALPHABETS: [(char, &str); 4] =
    [('𝐀', "mathbf"), ('𝒜', "mathcal"), ('𝔄', "mathfrak"), ('𝔸', "mathbb")];

fn command(sign: &str) -> Option<String> {
    let mut words = COMMANDS.split_whitespace();
    let mut pairs = std::iter::from_fn(|| words.next().zip(words.next()));
    pairs.find(|(known, _)| *known == sign).map(|(_, name)| format!("\\{name} "))
}

fn character(c: char) -> String {
    let styled = ALPHABETS.into_iter().find_map(|(first, font)| {
        let index = u32::from(c).checked_sub(first.into())?;
        let letter = ('A'..='Z').chain('a'..='z').nth(index as usize)?;
        Some(format!("\\{font}{{{letter}}}"))
    });
    styled.or_else(|| command(c.encode_utf8(&mut [0; 4]))).unwrap_or_else(|| match c {
        '⟦' => "[\\![".into(),
        '⟧' => "]\\!]".into(),
        _ if c.is_ascii() => c.into(),
        _ => format!("\\text{{{c}}}"),
    })
}

/// `text` for LaTeX's text mode, with nothing in it that LaTeX would act on.
pub fn latex_text(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' => "\\textbackslash{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '{' | '}' | '#' | '$' | '%' | '&' | '_' => format!("\\{c}"),
        _ if c.is_control() => " ".into(),
        _ if c.is_ascii() || character(c).starts_with("\\text") => String::from(c),
        _ => format!("\\ensuremath{{{}}}", character(c).trim_end()),
    };
    text.chars().map(escape).collect()
}

/// A name, with its last digits as a subscript. A long one is set in `font`.
fn name(text: &str, font: &str) -> String {
    let unprimed = text.trim_end_matches('\'');
    let stem = unprimed.trim_end_matches(|c| matches!(c, '0'..='9' | '₀'..='₉'));
    let digit = |c: char| ('₀'..='₉').zip('0'..='9').find(|it| it.0 == c).map_or(c, |it| it.1);
    let digits: String = unprimed[stem.len()..].chars().map(digit).collect();
    let stem =
        stem.strip_suffix('_').filter(|it| !it.is_empty() && !digits.is_empty()).unwrap_or(stem);
    let mut latex: String = stem.chars().map(character).collect();
    if stem.chars().count() > 1 || stem.starts_with(|c: char| c.is_ascii_uppercase()) {
        latex = format!("\\{font}{{{}}}", latex.replace("\\_ ", "\\_"));
    }
    if !digits.is_empty() {
        latex = format!("{}_{{{digits}}}", latex.trim_end());
    }
    latex + &text[unprimed.len()..]
}

fn token(Piece { text, kind, .. }: &Piece<'_>) -> String {
    let is_name = |text: &str| text.starts_with(|c: char| is_letter(c) && !c.is_ascii_digit());
    let is_variable = *kind == PieceKind::Leaf && !text.starts_with(char::is_uppercase);
    match text.strip_prefix('?') {
        Some(unknown) if is_name(unknown) => format!("{{?}}{}", name(unknown, "mathit")),
        // A leaf with a blank in it is a term in the plain syntax.
        _ if text.starts_with('"') || (*kind == PieceKind::Leaf && text.contains(' ')) => {
            format!("\\texttt{{{}}}", latex_text(text))
        }
        _ if is_name(text) => name(text, if is_variable { "mathit" } else { "mathsf" }),
        _ if *text == "==" => "=".into(),
        // The braces keep a minus from being spaced as a subtraction.
        _ if *kind == PieceKind::Leaf && text.starts_with('-') => format!("{{{text}}}"),
        _ => command(text).unwrap_or_else(|| text.chars().map(character).collect()),
    }
}

/// Whether LaTeX spaces a piece itself, as it does operators, relations and punctuation.
fn is_operator(Piece { text, kind, .. }: &Piece<'_>) -> bool {
    let is_ordinary = |c: char| {
        is_letter(c) || is_closer(c) || ORDINARY.contains(c) || character(c).starts_with("\\text")
    };
    let is_compound = text.chars().count() > 1 && command(text).is_some() && *text != "...";
    *kind == PieceKind::Literal && (is_compound || !text.starts_with(is_ordinary))
}

/// A layout, for math mode.
pub fn latex_math(layout: &Layout<'_>) -> String {
    let (draft, mut latex, mut last) = (layout.draft(), String::new(), None);
    for piece in &draft.pieces {
        if piece.spaced {
            latex.truncate(latex.trim_end().len());
            latex += if last.is_some_and(is_operator) || is_operator(piece) { " " } else { "\\; " };
        }
        latex += &token(piece);
        last = Some(piece);
    }
    latex.trim_end().into()
}
