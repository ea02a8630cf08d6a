//! Which process is at the other end of a connection. One that kioku started is refused, even with the token.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use axum::extract::connect_info::Connected;
use axum::serve::IncomingStream;
use kioku_protocol::server::Vouch;
use kioku_protocol::{Code, Error, Result};
use tokio::net::TcpListener;
use tokio::sync::OnceCell;

use crate::{Site, blocking};

#[derive(Clone)]
pub struct Peer {
    address: SocketAddr,
    admitted: Arc<OnceCell<()>>,
}

impl Connected<IncomingStream<'_, TcpListener>> for Peer {
    fn connect_info(stream: IncomingStream<'_, TcpListener>) -> Self {
        stream.io().set_nodelay(true).ok();
        Self { address: *stream.remote_addr(), admitted: Arc::default() }
    }
}

impl Peer {
    /// Once for each connection.
    pub async fn check(&self, site: Arc<Site>) -> Result<()> {
        let address = self.address;
        self.admitted.get_or_try_init(|| blocking(move || vouch(&site, address))).await.copied()
    }
}

fn vouch(site: &Site, peer: SocketAddr) -> Result<()> {
    let pids = socket_of(peer, site.address).map(|inode| holders(&inode)).unwrap_or_default();
    if pids.is_empty() && !site.options.admits_untraced {
        return Err(Error::new(Code::Denied, "kioku cannot tell which process this connection comes from")
            .hint("Use a browser of the same user on this machine, or start `kioku web --tunnel`."));
    }
    // No process of kioku's outlives its server.
    let launcher = &site.options.launcher;
    launcher.endpoint.join(&launcher.hello)?.map_or(Ok(()), |(mut client, _)| client.call(&Vouch { pids }))
}

/// The inode of the socket that is connected from `from` to `to`.
fn socket_of(from: SocketAddr, to: SocketAddr) -> Option<String> {
    let (from, to) = (as_listed(from)?, as_listed(to)?);
    // The second table has the IPv6 sockets, on which an IPv4 address is the last word.
    ["/proc/net/tcp", "/proc/net/tcp6"].into_iter().find_map(|table| {
        fs::read_to_string(table).ok()?.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, local, remote, _, _, _, _, _, _, inode, ..] if inode != "0" => {
                (local.ends_with(&from) && remote.ends_with(&to)).then(|| inode.to_owned())
            }
            _ => None,
        })
    })
}

fn as_listed(address: SocketAddr) -> Option<String> {
    let SocketAddr::V4(address) = address else { return None };
    Some(format!("{:08X}:{:04X}", u32::from_ne_bytes(address.ip().octets()), address.port()))
}

fn holders(inode: &str) -> Vec<u32> {
    let socket = format!("socket:[{inode}]");
    let entries = |folder: &str| fs::read_dir(folder).into_iter().flatten().flatten();
    let holds = |pid: &u32| {
        entries(&format!("/proc/{pid}/fd")).any(|fd| fs::read_link(fd.path()).is_ok_and(|it| it == Path::new(&socket)))
    };
    entries("/proc").filter_map(|entry| entry.file_name().to_str()?.parse().ok()).filter(holds).collect()
}
