//! A file's bytes as text for an editor, and the edited text as bytes of the same manner.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What is not Unicode is taken as Windows-1252, in which any bytes come back as they were.
fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    let unmarked = || if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    Encoding::for_bom(bytes).map_or_else(unmarked, |(encoding, _)| encoding)
}

pub fn decode(bytes: &[u8]) -> String {
    encoding_of(bytes).decode(bytes).0.into_owned()
}

/// `text` with the encoding, the byte-order mark and the line ends that `old` has, or why that cannot be.
pub fn encode_like(old: &[u8], text: &str) -> Result<Vec<u8>, String> {
    let (encoding, before) = (encoding_of(old), decode(old));
    if text == before {
        return Ok(old.to_vec());
    }
    let mark = if Encoding::for_bom(old).is_some() { BYTE_ORDER_MARK } else { "" };
    let text = match before.matches('\n').count() {
        0 => text.to_owned(),
        lines if 2 * before.matches("\r\n").count() > lines => {
            text.replace("\r\n", "\n").replace('\n', "\r\n")
        }
        _ => text.replace("\r\n", "\n"),
    };
    let text = format!("{mark}{text}");
    if encoding == UTF_16LE {
        return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
    }
    if encoding == UTF_16BE {
        return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    match encoding.encode(&text) {
        (bytes, _, false) => Ok(bytes.into_owned()),
        _ => {
            let misfit =
                text.chars().find(|letter| encoding.encode(&letter.to_string()).2).unwrap_or_default();
            Err(format!(
                "is not in UTF-8, and its encoding has no `{misfit}`; convert it in another editor first"
            ))
        }
    }
}
