//! Connections, proxies, redirects and certificates.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use kioku_test_support::{ClosedPort, Running, http_body, says};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::*;

fn network(variables: &[(&str, &str)]) -> Network {
    Network::from_env(&variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect())
}

#[tokio::test]
async fn steps_share_connections() {
    let mut talk = Talk::new(Api::Chat, std::iter::repeat_n(says("Ok."), 20));
    for _ in 0..20 {
        talk.step().await;
    }
    // A request can start just before the last connection is back in the pool.
    assert!(talk.server.connection_count() < 10, "{}", talk.server.connection_count());
}

#[tokio::test]
async fn a_redirect_is_reported_and_not_followed() {
    let elsewhere = ScriptedModel::start([]);
    let redirect = http_body(307, "").header("location", format!("{}/messages", elsewhere.base_url()));
    let error = Talk::new(Api::Anthropic, [redirect]).ask().await.unwrap_err();
    assert!(error.message.contains("not followed") && error.message.contains(&elsewhere.origin()), "{error}");
    assert_eq!(elsewhere.connection_count(), 0);
}

#[tokio::test]
async fn a_proxy_variable_in_either_case_is_used_with_its_password() {
    for name in ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"] {
        let mut talk = Talk::new(Api::Chat, [says("Ok.")]);
        talk.model.base_url = "http://model.invalid/v1".into();
        talk.model.network =
            network(&[(name, &talk.server.origin().replace("http://", "user:pass@")), ("no_proxy", "other")]);
        talk.step().await;
        let request = talk.server.request(0);
        assert_eq!(request.target, "http://model.invalid/v1/chat/completions");
        assert_eq!(request.headers["proxy-authorization"], "Basic dXNlcjpwYXNz");
    }
}

#[tokio::test]
async fn a_plain_local_server_needs_neither_the_proxy_nor_certificates() {
    let closed = ClosedPort::reserve();
    let mut talk = Talk::new(Api::Chat, [says("Ok.")]);
    talk.model.network = network(&[("HTTP_PROXY", &closed.origin()), ("SSL_CERT_FILE", "/missing.pem")]);
    assert_eq!(talk.step().await.text, "Ok.");
}

#[test]
fn an_unusable_proxy_is_an_error_unless_it_is_switched_off() {
    let url = "http://model.invalid".parse().unwrap();
    let build = |no_proxy| {
        network(&[("HTTP_PROXY", "ftp://user:secret@proxy.invalid"), ("NO_PROXY", no_proxy)]).route(&url).build()
    };
    assert_eq!(build("").unwrap_err().message, "the proxy variable does not hold a usable address");
    assert!(build("a, *").is_ok());
}

#[tokio::test]
async fn https_trusts_the_named_certificates_and_tunnels_through_a_proxy() {
    let folder = tempfile::tempdir().unwrap();
    let port = serve_tls(folder.path());
    let (dir, proxy) = (folder.path().to_str().unwrap(), format!("http://127.0.0.1:{port}"));
    let file = format!("{dir}/cert.pem");
    let mut talk = Talk::new(Api::Chat, []);
    talk.model.base_url = format!("https://127.0.0.1:{port}/v1");

    let error = talk.ask().await.unwrap_err();
    assert!(error.kind == ErrorKind::Config && error.hint.unwrap().contains("SSL_CERT_FILE"), "{}", error.message);
    talk.model.network = network(&[("SSL_CERT_FILE", "/missing.pem")]);
    assert!(talk.ask().await.unwrap_err().message.contains("/missing.pem"));

    for variable in [("SSL_CERT_FILE", file.as_str()), ("SSL_CERT_DIR", dir)] {
        talk.model.network = network(&[variable]);
        assert_eq!(talk.step().await.text, "Secure.");
    }
    talk.model.base_url = "https://model.invalid/v1".into();
    talk.model.network = network(&[("SSL_CERT_DIR", dir), ("HTTPS_PROXY", &proxy)]);
    assert_eq!(talk.step().await.text, "Secure.");
}

/// A server with a new self-signed certificate, which also plays the proxy in front of itself.
fn serve_tls(folder: &Path) -> u16 {
    let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
                     -keyout key.pem -out cert.pem \
                     -addext subjectAltName=IP:127.0.0.1,DNS:model.invalid -addext basicConstraints=CA:FALSE";
    Running::start(Command::new("openssl").args(arguments.split(' ')).current_dir(folder)).wait().success();
    let certificate = CertificateDer::from_pem_file(folder.join("cert.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.join("key.pem")).unwrap();
    let builder = rustls::ServerConfig::builder_with_provider(crate::network::crypto());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(builder.with_single_cert(vec![certificate], key).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|socket| drop(answer_tls(socket, config.clone())))
    });
    port
}

fn answer_tls(mut socket: TcpStream, config: Arc<rustls::ServerConfig>) -> std::io::Result<()> {
    let mut first = [0];
    socket.peek(&mut first)?;
    if first == *b"C" {
        read_through(&mut socket, b"\r\n\r\n")?;
        socket.write_all(b"HTTP/1.1 200 Connected\r\n\r\n")?;
    }
    let mut stream = rustls::StreamOwned::new(rustls::ServerConnection::new(config).unwrap(), socket);
    read_through(&mut stream, br#""}]}"#)?;
    let body = "data: {\"choices\":[{\"delta\":{\"content\":\"Secure.\"}}]}\n\ndata: [DONE]\n\n";
    write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

fn read_through(stream: &mut impl Read, end: &[u8]) -> std::io::Result<()> {
    let (mut seen, mut byte) = (Vec::new(), [0]);
    while !seen.ends_with(end) {
        stream.read_exact(&mut byte)?;
        seen.extend(byte);
    }
    Ok(())
}
