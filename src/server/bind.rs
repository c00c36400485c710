//! Opens the sockets, so that `localhost` reaches them whether it means 127.0.0.1 or ::1.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use anyhow::anyhow;
use tokio::net::{TcpListener, TcpSocket};

const BACKLOG: u32 = 1024;

/// How many ports to try when any will do, and the one given is taken in the other address family.
const ATTEMPTS: usize = 8;

/// The listener on the address asked for comes first. Needs a runtime.
pub fn http(address: &str) -> anyhow::Result<Vec<TcpListener>> {
    let listen = |address: SocketAddr| {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // Lets a restart take the port at once. On Windows it would let two servers share it.
        socket.set_reuseaddr(cfg!(unix))?;
        // Frees, in time, the connections of devices that left without a word.
        socket.set_keepalive(true)?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    open(address, "--listen", listen, TcpListener::local_addr)
}

pub fn osc(address: &str) -> anyhow::Result<Vec<UdpSocket>> {
    open(address, "--osc", UdpSocket::bind, UdpSocket::local_addr)
}

fn open<T>(
    text: &str,
    flag: &str,
    bind: impl Fn(SocketAddr) -> io::Result<T>,
    address_of: impl Fn(&T) -> io::Result<SocketAddr>,
) -> anyhow::Result<Vec<T>> {
    let address = resolve(text).map_err(|error| {
        anyhow!("`{text}` is no address for {flag} ({error}); give a port, or one like 127.0.0.1:7878")
    })?;
    let bind_both = || -> io::Result<Vec<T>> {
        let first = bind(address)?;
        let port = address_of(&first)?.port();
        match other_loopback(address.ip()).map(|ip| bind(SocketAddr::new(ip, port))) {
            Some(Ok(second)) => Ok(vec![first, second]),
            // `localhost` would reach another program, unless it is our own `[::]` that covers both families.
            Some(Err(error))
                if error.kind() == ErrorKind::AddrInUse && address.ip() != Ipv6Addr::UNSPECIFIED =>
            {
                Err(error)
            }
            _ => Ok(vec![first]),
        }
    };
    let retries = if address.port() == 0 { ATTEMPTS } else { 0 };
    (0..retries).fold(bind_both(), |outcome, _| outcome.or_else(|_| bind_both())).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse => anyhow!(
            "port {} is in use, perhaps by another Cutwater; stop that, or choose another with `{flag} {}` (0 picks a free one)",
            address.port(),
            SocketAddr::new(address.ip(), address.port().wrapping_add(1)),
        ),
        ErrorKind::AddrNotAvailable => anyhow!("cannot listen on {address}: it is not an address of this machine"),
        _ => anyhow!("cannot listen on {address}: {error}"),
    })
}

/// A name's IPv4 address, if it has one.
fn resolve(text: &str) -> io::Result<SocketAddr> {
    text.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| ErrorKind::NotFound.into())
}

fn other_loopback(ip: IpAddr) -> Option<IpAddr> {
    match ip {
        IpAddr::V4(Ipv4Addr::LOCALHOST | Ipv4Addr::UNSPECIFIED) => Some(Ipv6Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::LOCALHOST | Ipv6Addr::UNSPECIFIED) => Some(Ipv4Addr::LOCALHOST.into()),
        _ => None,
    }
}
