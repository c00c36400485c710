//! Preprocessed tokens, nested by their brackets.

use std::ops::Range;

use pp_rs::pp::Preprocessor;
use pp_rs::token::{PreprocessorError, TokenValue};

use crate::diagnostic::Diagnostic;
use crate::shader::source::Source;

const MAX_TOKENS: usize = 1_000_000;
/// naga 31 recurses once for each bracket, and once for each operator in a row.
const MAX_BRACKETS: usize = 128;
const MAX_EXPRESSION_TOKENS: usize = 4096;

const CONTINUATION: [char; 3] = ['\\', '\r', '\n'];

/// What WebGL and Shadertoy define as 1.
const DEFINES: [&str; 3] = ["GL_ES", "GL_FRAGMENT_PRECISION_HIGH", "HW_PERFORMANCE"];

pub struct Mistake {
    /// Bytes of the user's text, or `None` for the file as a whole.
    pub span: Option<Range<usize>>,
    pub message: String,
}

impl Mistake {
    pub fn within(self, source: &Source) -> Diagnostic {
        source.locate_any(self.span).error(self.message)
    }
}

/// A word, number or sign; or else an opening bracket with all that it encloses.
pub struct Token {
    pub text: String,
    pub span: Range<usize>,
    pub inside: Vec<Token>,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_')
    }

    pub fn is_number(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_digit())
    }

    /// `=`, `+=` and their like.
    pub fn is_assignment(&self) -> bool {
        self.text.ends_with('=') && !matches!(&*self.text, "==" | "!=" | "<=" | ">=")
    }

    pub fn closer(&self) -> Option<&'static str> {
        match &*self.text {
            "(" => Some(")"),
            "[" => Some("]"),
            "{" => Some("}"),
            _ => None,
        }
    }

    pub fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake { span: Some(self.span.clone()), message: message.into() }
    }
}

/// The runs of tokens between commas, other than those inside a `?:`.
pub fn items(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut unanswered = 0;
    tokens.split(move |token| {
        unanswered += i32::from(token.is("?")) - i32::from(token.is(":"));
        unanswered == 0 && token.is(",")
    })
}

pub fn read(source: &str, defines: &[String]) -> Result<Vec<Token>, Mistake> {
    super::growth::check(source).map_err(|span| Mistake {
        span: Some(span),
        message: "macros and brackets grow here past the limit of what a shader may hold".to_owned(),
    })?;
    let tokens = nest(preprocess(source, defines)?)?;
    expression_length(&tokens)?;
    Ok(tokens)
}

fn preprocess(source: &str, defines: &[String]) -> Result<Vec<Token>, Mistake> {
    // The preprocessor stops at a character that GLSL lacks, even under `#if 0`, and does not say where.
    let is_glsl = |byte: &u8| byte.is_ascii() && !b"\"'`$@\0".contains(byte);
    let masked: String = source.bytes().map(|byte| if is_glsl(&byte) { byte.into() } else { '~' }).collect();
    let mut preprocessor = Preprocessor::new(&masked);
    let flags = DEFINES.into_iter().chain(defines.iter().map(String::as_str));
    for (name, value) in flags.map(|name| (name, "1")).chain([("__VERSION__", "300")]) {
        preprocessor.add_define(name, value).expect("a number is a valid macro");
    }

    let mut tokens: Vec<Token> = Vec::new();
    for item in preprocessor {
        let token = item.map_err(|(error, at)| {
            let after_last = tokens.last().map_or(0, |last| last.span.end);
            let span = if at.end > 0 { at.start as usize..at.end as usize } else { after_last..after_last };
            Mistake { span: Some(span), message: describe(&error).to_owned() }
        })?;
        // A token's place can begin at a `\` that ends the line before it.
        let start =
            masked.len() - masked[token.location.start as usize..].trim_start_matches(CONTINUATION).len();
        let span = start..(token.location.end as usize).max(start + 1);
        let text = match token.value {
            TokenValue::Ident(word) if matches!(&*word, "highp" | "mediump" | "lowp") => continue,
            TokenValue::Ident(word) => word,
            TokenValue::Integer(integer) if integer.signed => integer.value.to_string(),
            TokenValue::Integer(integer) => format!("{}u", integer.value),
            TokenValue::Float(float) if float.value.is_finite() => format!("{:?}", float.value),
            TokenValue::Float(_) => "1e39".to_owned(),
            TokenValue::Punct(_) if !is_glsl(&source.as_bytes()[span.start]) => {
                return Err(Mistake { span: Some(span), message: "GLSL has no such character".to_owned() });
            }
            TokenValue::Punct(_) => masked[span.clone()].replace(CONTINUATION, ""),
            TokenValue::Version(_) | TokenValue::Extension(_) | TokenValue::Pragma(_) => continue,
        };
        let token = Token { text, span, inside: Vec::new() };
        if tokens.len() == MAX_TOKENS {
            return Err(token.mistake(format!("the shader is longer than the limit of {MAX_TOKENS} tokens")));
        }
        tokens.push(token);
    }
    Ok(tokens)
}

fn describe(error: &PreprocessorError) -> &'static str {
    use PreprocessorError as Error;
    match error {
        Error::TooFewDefineArguments => "too few arguments for this macro",
        Error::TooManyDefineArguments => "too many arguments for this macro",
        Error::DefineRedefined => "this macro is already defined as something else",
        Error::DuplicateParameter => "the macro already has a parameter of this name",
        Error::ErrorDirective => "the shader stops itself here with `#error`",
        Error::UnknownDirective => "unknown directive",
        Error::UnfinishedBlock => "this has no `#endif`",
        Error::ElifOutsideOfBlock | Error::ElseOutsideOfBlock | Error::EndifOutsideOfBlock => {
            "this has no `#if`"
        }
        Error::ElifAfterElse | Error::MoreThanOneElse => "this comes after an `#else`",
        Error::UnexpectedHash => "`#` can only begin a line",
        Error::UnexpectedEndOfInput => "the file ends inside this macro's arguments",
        Error::UnexpectedCharacter => "a stray `\\` or control character follows",
        Error::IntegerOverflow
        | Error::FloatParsingError
        | Error::NotSupported16BitLiteral
        | Error::NotSupported64BitLiteral => "a malformed number follows",
        _ => "the preprocessor cannot make sense of this directive",
    }
}

fn nest(flat: Vec<Token>) -> Result<Vec<Token>, Mistake> {
    let mut outermost = Vec::new();
    let mut open: Vec<Token> = Vec::new();
    for mut token in flat {
        if token.closer().is_some() {
            if open.len() == MAX_BRACKETS {
                return Err(token.mistake(format!("brackets nest deeper than the limit of {MAX_BRACKETS}")));
            }
            open.push(token);
            continue;
        }
        if matches!(&*token.text, ")" | "]" | "}") {
            let Some(mut group) = open.pop() else { return Err(token.mistake("this closes nothing")) };
            if group.closer() != Some(&token.text) {
                return Err(never_closed(&group));
            }
            // A macro can put the two brackets in either order.
            group.span.end = group.span.end.max(token.span.end);
            token = group;
        }
        open.last_mut().map_or(&mut outermost, |group| &mut group.inside).push(token);
    }
    open.last().map_or(Ok(outermost), |group| Err(never_closed(group)))
}

fn never_closed(group: &Token) -> Mistake {
    group.mistake(format!("this `{}` is never closed", group.text))
}

/// The most tokens in a row, through any depth of brackets.
fn expression_length(tokens: &[Token]) -> Result<usize, Mistake> {
    let mut longest = 0;
    for run in tokens.split(|token| matches!(&*token.text, "," | ";" | "{")) {
        for token in run {
            longest = longest.max(run.len() + expression_length(&token.inside)?);
            if longest > MAX_EXPRESSION_TOKENS {
                let limit = MAX_EXPRESSION_TOKENS;
                return Err(
                    token.mistake(format!("this expression is longer than the limit of {limit} tokens"))
                );
            }
        }
    }
    for block in tokens.iter().filter(|token| token.is("{")) {
        longest = longest.max(expression_length(&block.inside)?);
    }
    Ok(longest)
}
