//! The smallest shaders, and text as other systems save it.

/// A fragment shader on one line, with the pixel's position in `p`.
pub fn fragment(body: &str) -> String {
    format!("@fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{ {body} }}")
}

/// A shader of one colour, such as `1, 0, 0`, which stands on its second line.
pub fn flat(color: &str) -> String {
    format!("@fragment fn main() -> @location(0) vec4f {{\n    return vec4f({color}, 1);\n}}\n")
}

pub fn as_windows_saves(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

pub fn as_utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
