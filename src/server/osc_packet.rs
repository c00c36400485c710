//! Takes an OSC packet apart. rosc 0.11 drops the rest of a bundle at the first message that it cannot read, so it
//! is given one at a time.

use rosc::{OscMessage, OscPacket};

const BUNDLE: &[u8] = b"#bundle\0";
const TIME_TAG_BYTES: usize = 8;

/// A message that cannot be read.
pub struct Unreadable {
    pub address: String,
    pub reason: String,
}

/// Every message in order, whatever the time tags of its bundles say.
pub fn messages(packet: &[u8]) -> Vec<Result<OscMessage, Unreadable>> {
    let (mut waiting, mut messages) = (vec![packet], Vec::new());
    while let Some(packet) = waiting.pop() {
        match packet.strip_prefix(BUNDLE).and_then(|bundle| bundle.get(TIME_TAG_BYTES..)) {
            Some(content) => waiting.extend(elements(content).into_iter().rev()),
            None => messages.push(message(packet)),
        }
    }
    messages
}

/// One that is cut short comes last, as far as it goes.
fn elements(mut content: &[u8]) -> Vec<&[u8]> {
    let mut elements = Vec::new();
    while let Some((size, rest)) = content.split_first_chunk() {
        let element;
        (element, content) = rest.split_at(rest.len().min(u32::from_be_bytes(*size) as usize));
        elements.push(element);
    }
    elements
}

fn message(bytes: &[u8]) -> Result<OscMessage, Unreadable> {
    let address = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    let unreadable = |reason| Unreadable { address: String::from_utf8_lossy(address).into_owned(), reason };
    let (head, rest) = split_string(bytes);
    let (tags, arguments) = split_string(rest);
    // Old senders leave out the tags of a message with no arguments.
    let tags = if tags.is_empty() { b"," } else { tags };
    if !tags.starts_with(b",") {
        return Err(unreadable("its arguments have no type tags".into()));
    }
    // A symbol is stored as a string is. Without their brackets, arrays are spread out.
    let plain =
        tags.iter().filter(|tag| !b"[]\0".contains(tag)).map(|&tag| if tag == b'S' { b's' } else { tag });
    let mut bytes: Vec<_> = head.iter().copied().chain(plain).collect();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes.extend(arguments);
    match rosc::decoder::decode_udp(&bytes) {
        Ok((_, OscPacket::Message(message))) => Ok(message),
        Ok((_, OscPacket::Bundle(_))) => Err(unreadable("the bundle is damaged".into())),
        Err(error) => Err(unreadable(error.to_string())),
    }
}

/// The string at the start with its padding, and what follows.
fn split_string(bytes: &[u8]) -> (&[u8], &[u8]) {
    let length = bytes.iter().take_while(|&&byte| byte != 0).count();
    bytes.split_at(bytes.len().min((length + 1).next_multiple_of(4)))
}
