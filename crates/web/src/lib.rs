//! The web page: a client of the server that renders HTML. It keeps no state but its token.

mod guard;
mod layout;
mod live;
mod markdown;
mod parts;
mod peer;
mod routes;
mod views;
mod visit;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use kioku_client::Launcher;
use kioku_protocol::{Error, Result};

pub struct Options {
    pub launcher: Launcher,
    /// That of the launcher's directory.
    pub workspace: PathBuf,
    /// Whether the token is enough for a connection whose process cannot be found.
    pub admits_untraced: bool,
}

/// The page with its port open.
pub struct Listening {
    listener: TcpListener,
    site: Arc<Site>,
}

struct Site {
    options: Options,
    address: SocketAddr,
    /// The first segment of every path. A cookie would also go to every other port, such as an agent's own server.
    token: String,
}

impl Listening {
    /// Port 0 is any free one.
    pub fn on(port: u16, options: Options) -> Result<Self> {
        let failed = |cause| {
            Error::io(format_args!("listen on 127.0.0.1:{port}"), cause).hint("Give another `--port`, or none.")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        let site = Site { options, address: listener.local_addr().map_err(failed)?, token: guard::new_token()? };
        Ok(Self { listener, site: Arc::new(site) })
    }

    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.site.address, self.site.token)
    }

    pub fn serve(self) -> Result<()> {
        let service = routes::router(self.site).into_make_service_with_connect_info::<peer::Peer>();
        let serving = async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, service).await };
        kioku_os::single_thread_runtime()
            .and_then(|runtime| runtime.block_on(serving))
            .map_err(|cause| Error::io("serve the page", cause))
    }
}

/// The client blocks, so each request has a thread while it talks to the server.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
