// The type of a string in double quotes, as character codes.

struct String {
    len: u32,
    chars: array<u32, STRING_MAX_LEN>,
}

/// The string backwards.
fn strrev(text: String) -> String {
    var backwards = String(text.len, array<u32, STRING_MAX_LEN>());
    for (var place = 0u; place < text.len; place++) {
        backwards.chars[place] = text.chars[text.len - 1 - place];
    }
    return backwards;
}

/// A whole number in decimal.
fn itoa(number: i32) -> String {
    let size = u32(abs(number));
    var unit = 1u;
    while size / unit >= 10 {
        unit *= 10;
    }
    // The first digit overwrites the minus sign where there is to be none.
    var text = String(u32(number < 0), array<u32, STRING_MAX_LEN>());
    text.chars[0] = 45;
    for (; unit > 0; unit /= 10) {
        text.chars[text.len] = 48 + size / unit % 10;
        text.len++;
    }
    return text;
}
