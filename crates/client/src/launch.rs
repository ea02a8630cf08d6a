//! Finding the one server of a home, or starting it.
//!
//! A client that finds no server takes the start lock, looks again, and only then starts one. So racing clients all
//! join the winner. The server holds a lock of its own for as long as it lives.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use kioku_protocol::server::{Build, Hello, ServerInfo, Stop};
use kioku_protocol::{Code, Error, Result};

use crate::Client;

/// A socket's path must fit `sockaddr_un`, which holds 104 bytes on the strictest system.
const MAX_SOCKET_PATH: usize = 100;

/// A server can be on its way out just as a client arrives.
const ATTEMPTS: usize = 5;

/// Where the server of one home listens.
#[derive(Debug, Clone)]
pub struct Endpoint {
    directory: PathBuf,
}

impl Endpoint {
    pub fn new(directory: &Path) -> Self {
        Self { directory: directory.into() }
    }

    pub fn socket(&self) -> PathBuf {
        self.directory.join("server.sock")
    }

    /// Calls `use_address` with a name for the socket that is short enough however long the home's path is.
    pub fn with_address<T>(&self, use_address: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
        let socket = self.socket();
        if socket.as_os_str().len() <= MAX_SOCKET_PATH {
            return use_address(&socket);
        }
        let directory = File::open(&self.directory)?;
        use_address(Path::new(&format!("/proc/self/fd/{}/server.sock", directory.as_raw_fd())))
    }

    /// The file that a server keeps locked for as long as it lives.
    pub fn server_lock(&self) -> Result<File> {
        self.lock_file("server.lock")
    }

    /// Joins the running server, if there is one. Starts nothing.
    pub fn join(&self, hello: &Hello) -> Result<Option<(Client, ServerInfo)>> {
        let failed = |cause| Error::io(format!("connect to {}", self.socket().display()), cause);
        let stream = match self.with_address(|address| UnixStream::connect(address)) {
            Ok(stream) => stream,
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) => {
                return Ok(None);
            }
            Err(cause) => return Err(failed(cause)),
        };
        let mut client = Client::over(stream.try_clone().map_err(failed)?, stream);
        match client.call(hello) {
            Ok(server) => Ok(Some((client, server))),
            Err(error) if error.code == Code::ServerUnavailable => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Stops the server that `client` is connected to, and waits until it has let go of everything.
    pub fn stop(mut client: Client, stop: &Stop) -> Result<()> {
        client.call(stop)?;
        let (_, mut incoming) = client.split();
        while incoming.receive().is_ok() {}
        Ok(())
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let path = self.directory.join(name);
        let file = OpenOptions::new().append(true).create(true).mode(0o600).open(&path);
        file.map_err(|cause| Error::io(format!("open {}", path.display()), cause))
    }
}

/// All that is needed to get a connection, again after a restart too.
#[derive(Debug, Clone)]
pub struct Launcher {
    pub endpoint: Endpoint,
    pub hello: Hello,
    /// The arguments that make this binary the home's server.
    pub server_arguments: Vec<String>,
}

impl Launcher {
    /// Joins the server, first starting one or replacing an idle older one. `notify` gets what the user should know.
    pub fn connect(&self, mut notify: impl FnMut(&str)) -> Result<Client> {
        let ours = this_build();
        for _ in 0..ATTEMPTS {
            let Some((mut client, server)) = self.join_or_start()? else { continue };
            if !ours.is_newer_than(&server.build) {
                return Ok(client);
            }
            match client.call(&Stop { only_if_idle: true }) {
                Err(error) if error.code == Code::Busy => {
                    notify(&format!(
                        "An older kioku server ({}, pid {}) stays in use, because {}. `kioku server stop` ends it.",
                        server.build.version, server.pid, error.message
                    ));
                    return Ok(client);
                }
                Err(error) if error.code != Code::ServerUnavailable => return Err(error),
                _ => {}
            }
        }
        Err(not_started("it went away as soon as it had started"))
    }

    fn join_or_start(&self) -> Result<Option<(Client, ServerInfo)>> {
        if let Some(joined) = self.endpoint.join(&self.hello)? {
            return Ok(Some(joined));
        }
        let start_lock = self.endpoint.lock_file("start.lock")?;
        start_lock.lock().map_err(|cause| Error::io("wait for another client to start the server", cause))?;
        if let Some(joined) = self.endpoint.join(&self.hello)? {
            return Ok(Some(joined));
        }
        self.start()?;
        self.endpoint.join(&self.hello)
    }

    /// The server prints one line: `null` once it listens, or the error that stopped it.
    fn start(&self) -> Result<()> {
        let mut server = std::env::current_exe()
            .and_then(|binary| {
                Command::new(binary)
                    .args(&self.server_arguments)
                    .env_clear()
                    .envs(kioku_fault::inherited())
                    .current_dir("/")
                    .stdin(Stdio::null())
                    .stdout(Stdio::piped())
                    .stderr(Stdio::null())
                    .spawn()
            })
            .map_err(|cause| Error::io("start the server", cause))?;
        let line = server.stdout.take().and_then(|output| BufReader::new(output).lines().next()?.ok());
        // Otherwise a server that ends before this client would stay a zombie.
        std::thread::spawn(move || server.wait());
        match serde_json::from_str(&line.unwrap_or_default()) {
            Ok(None) => Ok(()),
            Ok(Some(error)) => Err(error),
            Err(_) => Err(not_started("it ended without saying why")),
        }
    }
}

fn not_started(why: &str) -> Error {
    Error::new(Code::ServerUnavailable, format!("could not start the kioku server: {why}"))
        .hint("See server.log in kioku's data folder.")
}

/// The build of the running binary.
pub fn this_build() -> Build {
    // Unlike `current_exe`, this still names the running binary after an upgrade has replaced the file.
    let metadata = std::fs::metadata("/proc/self/exe").or_else(|_| std::env::current_exe()?.metadata());
    let modified = metadata.and_then(|metadata| metadata.modified()).ok();
    let stamp = modified.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    Build { version: env!("CARGO_PKG_VERSION").into(), stamp: stamp.map_or(0, |since| since.as_millis() as i64) }
}
