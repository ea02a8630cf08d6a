//! Proxies, certificates and the HTTP clients built from them.

use std::collections::BTreeMap;
use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use reqwest::{NoProxy, Proxy, Url};
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};

use crate::{Error, ErrorKind};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// How to reach other machines, as a client's environment says. The default is direct, with the system's certificates.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Network {
    http_proxy: Option<String>,
    https_proxy: Option<String>,
    no_proxy: String,
    cert_file: Option<PathBuf>,
    cert_dirs: Option<String>,
}

impl Network {
    pub fn from_env(env: &BTreeMap<String, String>) -> Self {
        let get = |name: &str| env.get(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let either_case = |name: &str| get(name).or_else(|| get(&name.to_uppercase()));
        Self {
            http_proxy: either_case("http_proxy").or_else(|| either_case("all_proxy")),
            https_proxy: either_case("https_proxy").or_else(|| either_case("all_proxy")),
            no_proxy: either_case("no_proxy").unwrap_or_default(),
            cert_file: get("SSL_CERT_FILE").map(PathBuf::from),
            cert_dirs: get("SSL_CERT_DIR"),
        }
    }

    pub fn has_proxy(&self, url: &Url) -> bool {
        self.route(url).proxy.is_some()
    }

    /// A client that finds the host of `url` at `addresses` and nowhere else, unless a proxy connects for it. Blocks.
    pub fn pinned(&self, url: &Url, addresses: &[SocketAddr]) -> Result<reqwest::Client, Error> {
        let builder = self.route(url).builder()?.resolve_to_addrs(url.host_str().unwrap_or_default(), addresses);
        builder.build().map_err(not_set_up)
    }

    pub(crate) fn route(&self, url: &Url) -> Route {
        let secure = url.scheme() == "https";
        let direct = is_loopback(url) || self.no_proxy.split(',').any(|entry| entry.trim() == "*");
        let proxy = if secure { &self.https_proxy } else { &self.http_proxy }.clone().filter(|_| !direct);
        let needs_certificates = secure || proxy.as_ref().is_some_and(|proxy| proxy.starts_with("https:"));
        Route { network: self.clone(), proxy, needs_certificates }
    }

    fn certificates(&self) -> Result<RootCertStore, Error> {
        let mut roots = RootCertStore::empty();
        let mut add = |found: rustls_native_certs::CertificateResult| roots.add_parsable_certificates(found.certs).0;
        if let Some(file) = &self.cert_file
            && add(rustls_native_certs::load_certs_from_paths(Some(file), None)) == 0
        {
            let message = format!("SSL_CERT_FILE names {}, which holds no readable certificate", file.display());
            return Err(Error::new(ErrorKind::Config, message).hint("Point it at a PEM file, or unset it."));
        }
        match &self.cert_dirs {
            Some(dirs) => dirs.split(':').for_each(|dir| {
                add(rustls_native_certs::load_certs_from_paths(None, Some(Path::new(dir))));
            }),
            // As in OpenSSL, naming a file leaves the system's folder trusted.
            None => drop(add(rustls_native_certs::load_native_certs())),
        }
        if roots.is_empty() {
            return Err(Error::new(ErrorKind::Config, "found no trusted certificates for HTTPS")
                .hint("Install the ca-certificates package, or set SSL_CERT_FILE."));
        }
        Ok(roots)
    }
}

/// A proxy's address may hold a password.
impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").finish_non_exhaustive()
    }
}

/// All that tells one HTTP client from another.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Route {
    network: Network,
    proxy: Option<String>,
    /// Loading them takes milliseconds and memory that a plain HTTP endpoint should not pay.
    pub needs_certificates: bool,
}

impl Route {
    pub fn build(&self) -> Result<reqwest::Client, Error> {
        self.builder()?.build().map_err(not_set_up)
    }

    fn builder(&self) -> Result<reqwest::ClientBuilder, Error> {
        let roots = if self.needs_certificates { self.network.certificates()? } else { RootCertStore::empty() };
        let mut tls = ClientConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()
            .map_err(not_set_up)?
            .with_root_certificates(roots)
            .with_no_client_auth();
        tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        let mut builder = reqwest::Client::builder()
            .tls_backend_preconfigured(tls)
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .tcp_nodelay(true)
            .no_proxy();
        if let Some(address) = &self.proxy {
            builder = builder.proxy(parse_proxy(address)?.no_proxy(NoProxy::from_string(&self.network.no_proxy)));
        }
        Ok(builder)
    }
}

fn not_set_up(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Config, format!("could not set up HTTP: {cause}"))
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds far faster than AWS-LC")]
pub fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// reqwest ignores a proxy whose scheme it does not know, which would send the request around it.
fn parse_proxy(address: &str) -> Result<Proxy, Error> {
    let address = if address.contains("://") { address.to_owned() } else { format!("http://{address}") };
    let known = |url: &Url| matches!(url.scheme(), "http" | "https" | "socks4" | "socks4a" | "socks5" | "socks5h");
    Url::parse(&address).ok().filter(known).and_then(|url| Proxy::all(url).ok()).ok_or_else(|| {
        Error::new(ErrorKind::Config, "the proxy variable does not hold a usable address")
            .hint("Set HTTPS_PROXY, HTTP_PROXY or ALL_PROXY to http://HOST:PORT or socks5://HOST:PORT, or unset it.")
    })
}

/// A proxy's own loopback is never the one that the user means.
fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
}
