//! Tells an edit of numbers from an edit of code, and picks the literals to read from a buffer.
//!
//! Only the statements under edit are lifted: a driver takes far longer over a shader with no constants at all, and
//! runs it more slowly. Any choice gives the right picture; a good one gives the same pipeline as the last save.

mod lift;

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::source::Source;
use super::tokens::{Kind, Token};

pub use lift::{BUFFER, Lifted, as_floats};

/// How many earlier texts of a file are known again.
const UNDO_DEPTH: usize = 64;

/// Indices of literals, in the order of their places in the buffer. Empty for the plain form.
pub type Choice = Vec<usize>;

#[derive(Clone, Debug)]
pub struct Literal {
    /// With its minus sign, if it has one.
    range: Range<usize>,
    value: f32,
    /// Written without a point, so only its use can tell whether it is a float.
    is_integer: bool,
    /// A whole exponent. Drivers turn `pow(x, 2.0)` into `x * x`, which unlike `pow` allows a negative `x`.
    is_pinned: bool,
    statement: usize,
}

/// A text as its literals, and a hash of all its other code.
#[derive(Clone, Default)]
pub struct Numbers {
    skeleton: u64,
    pub literals: Vec<Literal>,
}

impl Numbers {
    pub fn of(source: &Source) -> Self {
        let code: Vec<Token> = source.code().collect();
        let word = |index: Option<usize>| index.map_or("", |index| code[index].text(&source.text));
        let value_at = |index: usize| code.get(index).and_then(|token| value(token, &source.text));
        let is_sign = |index: usize| {
            let follows_operand = index.checked_sub(1).is_some_and(|before| match code[before].kind {
                Kind::Symbol(symbol) => matches!(symbol, b')' | b']'),
                _ => word(Some(before)) != "return",
            });
            code[index].is(b'-') && !follows_operand && value_at(index + 1).is_some()
        };
        let (mut skeleton, mut literals, mut statement) = (DefaultHasher::new(), Vec::new(), 0);
        // For each open bracket: whether it is a `pow`, and whether its first comma has gone by.
        let mut calls: Vec<(bool, bool)> = Vec::new();
        for (index, token) in code.iter().enumerate().filter(|(index, _)| !is_sign(*index)) {
            match token.kind {
                Kind::Symbol(b';' | b'{' | b'}') => statement += 1,
                Kind::Symbol(b'(') => calls.push((word(index.checked_sub(1)) == "pow", false)),
                Kind::Symbol(b')') => drop(calls.pop()),
                Kind::Symbol(b',') => calls.last_mut().into_iter().for_each(|(_, is_past)| *is_past = true),
                _ => {}
            }
            let text = token.text(&source.text);
            let Some(magnitude) = value_at(index) else {
                text.hash(&mut skeleton);
                continue;
            };
            "".hash(&mut skeleton);
            let sign = index.checked_sub(1).filter(|&before| is_sign(before));
            literals.push(Literal {
                range: code[sign.unwrap_or(index)].start..token.end,
                value: if sign.is_some() { -magnitude } else { magnitude },
                is_integer: text.bytes().all(|byte| byte.is_ascii_digit()),
                is_pinned: magnitude.fract() == 0.0 && calls.contains(&(true, true)),
                statement,
            });
        }
        Self { skeleton: skeleton.finish(), literals }
    }

    /// Equal for texts that differ only in comments and spacing.
    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.skeleton.hash(&mut hasher);
        self.literals.iter().for_each(|literal| literal.identity().hash(&mut hasher));
        hasher.finish()
    }
}

impl Literal {
    fn identity(&self) -> (u32, bool) {
        (self.value.to_bits(), self.is_integer)
    }
}

/// The value of a decimal number that could be an `f32`.
fn value(token: &Token, text: &str) -> Option<f32> {
    let digits = (token.kind == Kind::Number).then(|| token.text(text))?;
    let value = digits.strip_suffix('f').unwrap_or(digits).parse::<f64>().ok()?;
    Some(value as f32).filter(|narrow| narrow.is_normal() || value == 0.0)
}

/// The forms in which one file was compiled.
#[derive(Clone, Default)]
pub struct History {
    last: Numbers,
    lifted: Choice,
    /// By fingerprint, the latest first.
    earlier: VecDeque<(u64, Choice)>,
}

impl History {
    /// The choices worth trying for a new text, the best first. If none compiles, the plain form is left.
    pub fn choices(&self, now: &Numbers) -> Vec<Choice> {
        let literals = &now.literals;
        let changed: Option<Vec<usize>> = (now.skeleton == self.last.skeleton).then(|| {
            let differs = |&index: &usize| self.last.literals[index].identity() != literals[index].identity();
            (0..literals.len()).filter(differs).collect()
        });
        let changed = changed.filter(|changed| {
            changed.len() <= lift::MAX_LITERALS && changed.iter().all(|&index| !literals[index].is_pinned)
        });
        let mut choices = Vec::new();
        if changed.as_ref().is_some_and(|changed| changed.iter().all(|index| self.lifted.contains(index))) {
            choices.push(self.lifted.clone());
        }
        let fingerprint = now.fingerprint();
        choices.extend(
            self.earlier.iter().find(|(known, _)| *known == fingerprint).map(|(_, choice)| choice.clone()),
        );
        if let Some(changed) = changed {
            let is_near = |index: &usize| {
                let literal = &literals[*index];
                !literal.is_pinned
                    && changed.iter().any(|&edited| literals[edited].statement == literal.statement)
            };
            let near: Choice = (0..literals.len()).filter(is_near).collect();
            let floats =
                near.iter().copied().filter(|index| !literals[*index].is_integer || changed.contains(index));
            let floats = floats.collect();
            for more in [near, floats, changed] {
                let fresh = more.into_iter().filter(|index| !self.lifted.contains(index));
                choices.push(self.lifted.iter().copied().chain(fresh).collect());
            }
        }
        choices.dedup();
        choices.retain(|choice| choice.len() <= lift::MAX_LITERALS);
        choices.into_iter().take_while(|choice| !choice.is_empty()).collect()
    }

    pub fn record(&mut self, now: Numbers, lifted: Choice) {
        self.earlier.push_front((now.fingerprint(), lifted.clone()));
        self.earlier.truncate(UNDO_DEPTH);
        (self.last, self.lifted) = (now, lifted);
    }

    /// As it will be once the last text runs in its plain form.
    pub fn settled(&self) -> Self {
        let mut settled = self.clone();
        settled.record(self.last.clone(), Choice::new());
        settled
    }
}
