//! The arithmetic of manifests and drivers: parsed once, and evaluated whenever a number that it reads has changed.

use crate::diagnostic::suggestion;

/// Bounds on a formula with its `[let]` entries written out.
const MAX_DEPTH: usize = 64;
const MAX_TERMS: usize = 10_000;

const TOO_LONG: &str = "this arithmetic is too long or too deep";

type Operation = fn(&[f64]) -> f64;

#[derive(Clone, Debug)]
pub enum Formula {
    Number(f64),
    /// A number that its owner looks up.
    Input(usize),
    /// A number that its surroundings give, such as the index of a repeat, by its place among those.
    Index(usize),
    Apply(Operation, Vec<Formula>),
}

/// What a name stands for.
pub enum Meaning {
    Formula(Formula),
    /// More arithmetic, to be read in its place.
    Text(String),
}

/// Loosest first. Within a level, a sign comes before any that it begins with.
const OPERATORS: &[&[(&str, Operation)]] = &[
    &[("||", |x| truth(x[0] != 0.0 || x[1] != 0.0))],
    &[("&&", |x| truth(x[0] != 0.0 && x[1] != 0.0))],
    &[("==", |x| truth(x[0] == x[1])), ("!=", |x| truth(x[0] != x[1]))],
    &[
        ("<=", |x| truth(x[0] <= x[1])),
        (">=", |x| truth(x[0] >= x[1])),
        ("<", |x| truth(x[0] < x[1])),
        (">", |x| truth(x[0] > x[1])),
    ],
    &[("+", |x| x[0] + x[1]), ("-", |x| x[0] - x[1])],
    &[("*", |x| x[0] * x[1]), ("/", |x| x[0] / x[1]), ("%", |x| x[0] % x[1])],
];

const FUNCTIONS: &[(&str, usize, Operation)] = &[
    ("min", 2, |x| x[0].min(x[1])),
    ("max", 2, |x| x[0].max(x[1])),
    ("clamp", 3, |x| x[0].max(x[1]).min(x[2])),
    ("floor", 1, |x| x[0].floor()),
    ("ceil", 1, |x| x[0].ceil()),
    ("round", 1, |x| x[0].round()),
    ("abs", 1, |x| x[0].abs()),
    ("sqrt", 1, |x| x[0].sqrt()),
    ("pow", 2, |x| x[0].powf(x[1])),
    ("log2", 1, |x| x[0].log2()),
    ("select", 3, |x| if x[2] != 0.0 { x[1] } else { x[0] }),
    ("exp", 1, |x| x[0].exp()),
    ("log", 1, |x| x[0].ln()),
    ("sin", 1, |x| x[0].sin()),
    ("cos", 1, |x| x[0].cos()),
    ("tan", 1, |x| x[0].tan()),
    ("atan2", 2, |x| x[0].atan2(x[1])),
    ("sign", 1, |x| truth(x[0] > 0.0) - truth(x[0] < 0.0)),
    ("fract", 1, |x| x[0] - x[0].floor()),
    ("mix", 3, |x| mix(x[0], x[1], x[2])),
    ("step", 2, |x| truth(x[1] >= x[0])),
    ("smoothstep", 3, |x| smooth((x[2] - x[0]) / (x[1] - x[0]))),
    ("random", 1, |x| random(x[0])),
    ("noise", 1, |x| mix(random(x[0].floor()), random(x[0].floor() + 1.0), smooth(x[0] - x[0].floor()))),
];

fn mix(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

fn smooth(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// From 0 to 1, by the finalizer of SplitMix64. It is written out so that no library's update changes a recording.
fn random(seed: f64) -> f64 {
    // Adding zero makes -0 the same seed as 0.
    let bits = (seed + 0.0).to_bits().wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 11) as f64 / (1u64 << 53) as f64
}

/// The component of a vector that the last part of a name picks.
pub fn component(name: &str) -> Option<usize> {
    ["x", "y", "z", "w"].iter().position(|axis| *axis == name).or_else(|| name.parse().ok())
}

fn truth(holds: bool) -> f64 {
    f64::from(u8::from(holds))
}

impl Formula {
    /// `resolve` gets each name as a path: `tank[0]` is `["tank", "0"]`.
    pub fn parse(text: &str, resolve: &mut dyn FnMut(&[&str]) -> Meaning) -> Result<Self, String> {
        Parser { rest: text, resolve, depth: 0, terms: &mut 0 }.whole()
    }

    pub fn evaluate(&self, inputs: &[f64], indices: &[f64]) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Input(input) => inputs[*input],
            Self::Index(depth) => indices[*depth],
            Self::Apply(operation, operands) => {
                let mut numbers = [0.0; 3];
                for (number, operand) in numbers.iter_mut().zip(operands) {
                    *number = operand.evaluate(inputs, indices);
                }
                operation(&numbers)
            }
        }
    }

    /// Whether it reads an input that passes `test`.
    pub fn reads(&self, test: &impl Fn(usize) -> bool) -> bool {
        match self {
            Self::Input(input) => test(*input),
            Self::Apply(_, operands) => operands.iter().any(|operand| operand.reads(test)),
            Self::Number(_) | Self::Index(_) => false,
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    resolve: &'a mut dyn FnMut(&[&str]) -> Meaning,
    depth: usize,
    terms: &'a mut usize,
}

impl<'a> Parser<'a> {
    fn whole(mut self) -> Result<Formula, String> {
        let formula = self.chain(0)?;
        if self.rest.trim().is_empty() { Ok(formula) } else { Err(self.expected("an operator")) }
    }

    fn chain(&mut self, level: usize) -> Result<Formula, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.nested_term() };
        let depth = self.depth;
        let mut left = self.chain(level + 1)?;
        while let Some((_, operation)) = operators.iter().find(|(sign, _)| self.take(sign)) {
            self.depth += 1;
            left = Formula::Apply(*operation, vec![left, self.chain(level + 1)?]);
        }
        self.depth = depth;
        Ok(left)
    }

    fn nested_term(&mut self) -> Result<Formula, String> {
        *self.terms += 1;
        if self.depth >= MAX_DEPTH || *self.terms > MAX_TERMS {
            let limits =
                format!("{MAX_TERMS} terms, and {MAX_DEPTH} operators in a row or inside each other");
            return Err(format!("{TOO_LONG}: it can have {limits}"));
        }
        self.depth += 1;
        let term = self.term();
        self.depth -= 1;
        term
    }

    fn term(&mut self) -> Result<Formula, String> {
        if self.take("-") {
            Ok(Formula::Apply(|x| -x[0], vec![self.nested_term()?]))
        } else if self.take("!") {
            Ok(Formula::Apply(|x| truth(x[0] == 0.0), vec![self.nested_term()?]))
        } else if self.take("(") {
            let inner = self.chain(0)?;
            self.require(")").map(|()| inner)
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            self.number()
        } else {
            let name = self.word().ok_or_else(|| self.expected("a number or a name"))?;
            if self.take("(") { self.call(name) } else { self.path(name) }
        }
    }

    fn number(&mut self) -> Result<Formula, String> {
        let mut previous = ' ';
        let digits = self.span(|c| {
            let exponent_sign = matches!((std::mem::replace(&mut previous, c), c), ('e' | 'E', '+' | '-'));
            c.is_ascii_alphanumeric() || c == '.' || exponent_sign
        });
        digits.parse().map(Formula::Number).map_err(|_| format!("`{digits}` is not a number"))
    }

    fn call(&mut self, name: &str) -> Result<Formula, String> {
        let Some(&(_, count, operation)) = FUNCTIONS.iter().find(|function| function.0 == name) else {
            let hint = suggestion(name, FUNCTIONS.iter().map(|function| function.0));
            return Err(format!("there is no function `{name}`{hint}"));
        };
        let mut operands = vec![self.chain(0)?];
        while self.take(",") {
            operands.push(self.chain(0)?);
        }
        self.require(")")?;
        if operands.len() != count {
            return Err(format!("`{name}` takes {count} and was given {}", operands.len()));
        }
        Ok(Formula::Apply(operation, operands))
    }

    fn path(&mut self, first: &'a str) -> Result<Formula, String> {
        let mut path = vec![first];
        loop {
            let bracketed = self.take("[");
            if !bracketed && !self.take(".") {
                break;
            }
            path.push(self.word().ok_or_else(|| self.expected("a name or an index"))?);
            if bracketed {
                self.require("]")?;
            }
        }
        match (self.resolve)(&path) {
            Meaning::Formula(formula) => Ok(formula),
            Meaning::Text(text) => {
                let inner =
                    Parser { rest: &text, resolve: self.resolve, depth: self.depth, terms: self.terms };
                // Only the innermost entry is named.
                let within = |reason: String| match reason.contains("`[let]`") {
                    true => reason,
                    false if reason.starts_with(TOO_LONG) => {
                        format!("{TOO_LONG}; does a `[let]` entry use itself?")
                    }
                    false => format!("{reason}, in the `[let]` entry `{first}`"),
                };
                inner.whole().map_err(within)
            }
        }
    }

    fn word(&mut self) -> Option<&'a str> {
        Some(self.span(|c| c.is_alphanumeric() || c == '_')).filter(|word| !word.is_empty())
    }

    fn span(&mut self, mut belongs: impl FnMut(char) -> bool) -> &'a str {
        let text = self.rest.trim_start();
        let (span, rest) = text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()));
        self.rest = rest;
        span
    }

    fn take(&mut self, sign: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, sign: &str) -> Result<(), String> {
        if self.take(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} at `{}`", &rest[..rest.floor_char_boundary(24)]),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn value(text: &str) -> Result<f64, String> {
        let mut resolve = |path: &[&str]| match path {
            ["twice"] => Meaning::Text("2 * tank[0]".into()),
            ["itself"] => Meaning::Text("itself + itself".into()),
            ["broken"] => Meaning::Text("1 +".into()),
            ["tank", "0"] => Meaning::Formula(Formula::Input(0)),
            _ => Meaning::Formula(Formula::Index(0)),
        };
        Formula::parse(text, &mut resolve).map(|formula| formula.evaluate(&[4.0], &[3.0]))
    }

    #[test]
    fn follows_the_usual_rules() {
        for (text, expected) in [
            ("1 + 2 * 3 - 4 / 8", 6.5),
            ("10 - 3 - 2", 5.0),
            ("-(1 + i) % 3", -1.0),
            ("2e-1 * 1e+1 + .5", 2.5),
            ("1 + 1 <= 2 && !(i == 3) || 0", 0.0),
            ("select(1, pow(2, i), twice != 0)", 8.0),
            ("clamp(twice, 0, 5) + 1 / twice", 5.125),
            ("fract(-0.25) + mix(2, 4, 0.25) + smoothstep(2, 4, i) + step(i, 3) + sign(-i) * cos(0)", 3.75),
            (
                "noise(i) == random(3) && noise(2.5) == mix(random(2), random(3), 0.5) && random(0) != random(1)",
                1.0,
            ),
        ] {
            assert_eq!(value(text), Ok(expected), "{text}");
        }
    }

    #[test]
    fn names_the_mistake() {
        for (text, expected) in [
            ("2 ^ 3", "expected an operator at `^ 3`"),
            ("(1 + 2", "expected `)` at the end"),
            ("flor(1)", "there is no function `flor`; did you mean `floor`?"),
            ("min(1)", "`min` takes 2 and was given 1"),
            ("1.2.3", "`1.2.3` is not a number"),
            ("itself", "this arithmetic is too long or too deep; does a `[let]` entry use itself?"),
            ("broken", "expected a number or a name at the end, in the `[let]` entry `broken`"),
        ] {
            assert_eq!(value(text), Err(expected.into()), "{text}");
        }
        let too_deep = value(&"(".repeat(1_000_000)).unwrap_err();
        assert!(
            too_deep.starts_with("this arithmetic is too long") && !too_deep.contains("[let]"),
            "{too_deep}"
        );
        assert_eq!(value(&format!("{}1", "1 + ".repeat(1_000_000))), Err(too_deep));
    }

    fn arithmetic() -> impl Strategy<Value = (String, f64)> {
        let leaf = (0..100u8).prop_map(|number| (number.to_string(), f64::from(number)));
        leaf.prop_recursive(5, 32, 2, |inner| {
            (inner.clone(), inner, 0..4).prop_map(|((left, a), (right, b), choice)| match choice {
                0 => (format!("({left} + {right})"), a + b),
                1 => (format!("({left}-{right})"), a - b),
                2 => (format!("({left} * -{right})"), a * -b),
                _ => (format!("max({left},\t{right})"), a.max(b)),
            })
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn agrees_with_rust((text, expected) in arithmetic()) {
            prop_assert_eq!(value(&text), Ok(expected));
        }

        #[test]
        fn brackets_change_nothing(text in r"([-+*/%<>=!&|(),.\[\] 0-9eé]|min|twice|tank){0,12}") {
            if let Ok(number) = value(&text) {
                prop_assert_eq!(value(&format!("({text})")).map(f64::to_bits), Ok(number.to_bits()));
            }
        }
    }
}
