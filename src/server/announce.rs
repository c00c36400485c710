//! Tells the user where the panel is. This is the only place that shows the token, and it is not the log.

use std::io::{IsTerminal, Write};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// How the interfaces of containers, virtual machines and tunnels begin. A phone seldom reaches them.
const VIRTUAL_INTERFACES: &[&str] =
    &["docker", "br-", "veth", "virbr", "vmnet", "vEthernet", "tun", "utun", "bridge"];

pub fn print(address: SocketAddr, token: Option<&str>) {
    let mut output = std::io::stdout().lock();
    let text = announcement(&reachable_at(address), token, output.is_terminal());
    // Whoever started the program may have stopped reading.
    output.write_all(text.as_bytes()).and_then(|()| output.flush()).ok();
}

/// The first address's URL on a line of its own, then for other devices its QR code and the other URLs.
fn announcement(addresses: &[SocketAddr], token: Option<&str>, is_terminal: bool) -> String {
    let query =
        token.map_or_else(String::new, |token| format!("?token={}", utf8_percent_encode(token, ESCAPED)));
    let url = |address| format!("http://{address}/{query}");
    let mut lines = vec![url(addresses[0])];
    if !addresses[0].ip().is_loopback()
        && let Ok(code) = QrCode::with_error_correction_level(&lines[0], EcLevel::L)
    {
        // Drawn light on dark, with both colours set, so that it scans under any terminal theme.
        let picture = code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
        let (begin, end) = if is_terminal { ("\x1b[97;40m", "\x1b[0m") } else { ("", "") };
        lines.extend(picture.lines().map(|row| format!("{begin}{row}{end}")));
    }
    lines.extend(addresses[1..].iter().map(|address| format!("Also at {}", url(*address))));
    lines.join("\n") + "\n"
}

/// Never empty, and the likeliest to work from a phone comes first.
fn reachable_at(address: SocketAddr) -> Vec<SocketAddr> {
    if !address.ip().is_unspecified() {
        return vec![address];
    }
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.retain(|interface| {
        interface.ip().is_ipv4() && !interface.is_loopback() && !interface.is_link_local()
    });
    interfaces.sort_by_key(|interface| {
        (!interface.is_oper_up(), VIRTUAL_INTERFACES.iter().any(|prefix| interface.name.starts_with(prefix)))
    });
    let ips = interfaces.iter().map(|interface| interface.ip()).chain([IpAddr::V4(Ipv4Addr::LOCALHOST)]);
    ips.map(|ip| SocketAddr::new(ip, address.port())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_gets_one_line() {
        let text = announcement(&["127.0.0.1:7878".parse().unwrap()], Some("a b&c"), true);
        assert_eq!(text, "http://127.0.0.1:7878/?token=a%20b%26c\n");
    }

    #[test]
    fn other_devices_get_a_code_of_the_url_with_the_token() {
        let addresses = ["192.0.2.7:7878", "127.0.0.1:7878"].map(|address| address.parse().unwrap());
        let text = announcement(&addresses, Some("secret"), false);
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(lines[0], "http://192.0.2.7:7878/?token=secret");
        assert_eq!(lines[lines.len() - 1], "Also at http://127.0.0.1:7878/?token=secret");

        // Each character is two modules, one above the other, and its ink is the light ones.
        let rows: Vec<Vec<_>> = lines[1..lines.len() - 1].iter().map(|line| line.chars().collect()).collect();
        const PIXELS: usize = 4;
        let is_lit = |x: usize, y: usize| ['█', ['▀', '▄'][y % 2]].contains(&rows[y / 2][x]);
        let mut picture = rqrr::PreparedImage::prepare_from_bitmap(
            rows[0].len() * PIXELS,
            2 * rows.len() * PIXELS,
            |x, y| !is_lit(x / PIXELS, y / PIXELS),
        );
        let read: Vec<_> = picture.detect_grids().iter().map(|grid| grid.decode().unwrap().1).collect();
        assert_eq!(read, [lines[0]]);
    }
}
