//! Ports at which Refrain itself listens, and which no relay on this machine connects to.
//!
//! A reservation is a local socket named after the port. It holds across users and home folders,
//! and ends with its process.

use std::io;
use std::os::unix::net::{SocketAddr, UnixDatagram};

/// Keeps every browser that Refrain drives from a port, for as long as it lives.
pub struct ReservedPort {
    _socket: UnixDatagram,
}

impl ReservedPort {
    pub fn new(port: u16) -> io::Result<Self> {
        let address = address_of(port)?;
        // The caller holds the port, so an existing file was left by a dead process.
        let _ = address.as_pathname().map(std::fs::remove_file);
        Ok(Self { _socket: UnixDatagram::bind_addr(&address)? })
    }

    /// Whether some process of Refrain's listens at this port.
    pub fn exists(port: u16) -> bool {
        refuse(port).is_err()
    }
}

/// The host is not looked at, as any name or proxy could lead back to this machine.
pub(super) fn refuse(port: u16) -> io::Result<()> {
    use io::ErrorKind::{ConnectionRefused, NotFound};
    match UnixDatagram::unbound()?.connect_addr(&address_of(port)?) {
        Err(error) if matches!(error.kind(), ConnectionRefused | NotFound) => Ok(()),
        _ => Err(io::Error::other(format!(
            "port {port} is Refrain's own, which no browser that it drives may reach"
        ))),
    }
}

#[cfg(target_os = "linux")]
fn address_of(port: u16) -> io::Result<SocketAddr> {
    use std::os::linux::net::SocketAddrExt;
    SocketAddr::from_abstract_name(format!("refrain-port-{port}"))
}

#[cfg(not(target_os = "linux"))]
fn address_of(port: u16) -> io::Result<SocketAddr> {
    SocketAddr::from_pathname(format!("/tmp/.refrain-port-{port}"))
}
