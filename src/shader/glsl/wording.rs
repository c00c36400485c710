//! naga's complaints, in the terms of someone who writes GLSL.

use naga::front::glsl::{Error, ErrorKind};
use naga::{Scalar, TypeInner};

use crate::diagnostic::suggestion;
use crate::shader::source_map::spell_types;

const PHRASES: [(&str, &str); 7] = [
    ("mat2_of__", "mat2"),
    ("percent_sign__", "%"),
    ("not_bool__", "vec"),
    ("The pointer doesn't relate to a valid destination for a store", "this cannot be assigned to"),
    ("Variable cannot be used in LHS position", "this cannot be assigned to"),
    ("Composing expects", "this constructor expects"),
    ("Can't lookup field on this type", "this value has no member, or cannot be written through it:"),
];

/// Why naga could not parse `text`.
pub fn explain(error: &Error, text: &str) -> String {
    let message = error.kind.to_string();
    let unknown_function = message.strip_prefix("Unknown function ").map(|name| name.trim_matches('\''));
    reword(&match (&error.kind, unknown_function) {
        (ErrorKind::InvalidToken(..), _) => {
            let found = &text[error.meta];
            let may_end = message.split(", found").next().is_some_and(|expected| {
                ["Semicolon", "RightParen"].iter().any(|ending| expected.contains(ending))
            });
            if may_end {
                format!("expected `;` or an operator before `{found}`")
            } else {
                format!("unexpected `{found}`")
            }
        }
        (ErrorKind::UnknownVariable(name), _) => {
            // The helpers come before the first declaration.
            let own = &text[text.find("layout(").unwrap_or(0)..];
            let words = own.split([' ', ';', '.', '(']).filter(|word| word != name && !word.contains("__"));
            format!("`{name}` is not declared{}", suggestion(name, words))
        }
        (_, Some(name)) => format!("no function `{name}` takes these arguments"),
        _ if message.contains("Equal(Struct") || message.contains("Equal(Array") => {
            "structs and arrays cannot be compared whole; compare their members".to_owned()
        }
        _ => message.clone(),
    })
}

/// `message` with GLSL's names for types, and the user's own for all else.
pub fn reword(message: &str) -> String {
    let message =
        PHRASES.into_iter().fold(message.to_owned(), |text, (theirs, ours)| text.replace(theirs, ours));
    let message = spell_types(message, type_name);
    // A name that the adapter made unique has its number between two marks.
    message.split("__").filter(|part| part.parse::<usize>().is_err()).collect()
}

fn type_name(ty: &TypeInner) -> String {
    let (scalar, prefix) = match ty.scalar() {
        Some(Scalar::I32) => ("int", "i"),
        Some(Scalar::U32) => ("uint", "u"),
        Some(Scalar::BOOL) => ("bool", "b"),
        _ => ("float", ""),
    };
    match *ty {
        TypeInner::Vector { size, .. } => format!("{prefix}vec{}", size as u8),
        TypeInner::Matrix { columns, rows, .. } if columns == rows => format!("mat{}", rows as u8),
        TypeInner::Matrix { columns, rows, .. } => format!("mat{}x{}", columns as u8, rows as u8),
        _ => scalar.to_owned(),
    }
}
