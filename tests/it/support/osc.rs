//! OSC packets, and a controller's socket.

use std::net::UdpSocket;

use rosc::{OscMessage, OscPacket, OscType};

use super::{PATIENCE, Server};

/// To a server that was started with `--osc 0`.
pub fn connect(server: &Server) -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(server.osc_address()).and_then(|()| socket.set_read_timeout(Some(PATIENCE))).unwrap();
    socket
}

pub fn message(address: &str, arguments: impl IntoIterator<Item = OscType>) -> OscPacket {
    OscPacket::Message(OscMessage { addr: address.to_owned(), args: arguments.into_iter().collect() })
}

pub fn encode(packet: &OscPacket) -> Vec<u8> {
    rosc::encoder::encode(packet).unwrap()
}
