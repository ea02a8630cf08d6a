//! The protocol's framing, and its names for files.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};
use url::Url;

const MAX_MESSAGE_BYTES: usize = 32 << 20;
const MAX_HEADER_BYTES: u64 = 8 << 10;

pub fn frame(message: &Value) -> Vec<u8> {
    let body = message.to_string();
    format!("Content-Length: {}\r\n\r\n{body}", body.len()).into_bytes()
}

/// The next message, or `None` at the end. Lines that a wrapper script prints first are passed over.
pub async fn read(input: &mut (impl AsyncBufRead + Unpin)) -> Result<Option<Value>, String> {
    let mut headers = (&mut *input).take(MAX_HEADER_BYTES);
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        if !matches!(headers.read_until(b'\n', &mut line).await, Ok(1..)) {
            return if headers.limit() == 0 { Err("wrote something that is not LSP".into()) } else { Ok(None) };
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        match (line.strip_prefix("content-length:"), length) {
            (Some(number), _) => length = number.trim().parse::<usize>().ok(),
            (None, Some(length)) if line.is_empty() => break length,
            _ => {}
        }
    };
    if length > MAX_MESSAGE_BYTES {
        return Err(format!("sent a message of more than {} MiB", MAX_MESSAGE_BYTES >> 20));
    }
    let mut body = vec![0; length];
    if input.read_exact(&mut body).await.is_err() {
        return Ok(None);
    }
    parse(&body).map(Some).map_err(|cause| format!("sent a message that is not JSON ({cause})"))
}

/// A server in JavaScript that shortens a string may cut an emoji in two, which JSON can carry and Rust cannot.
fn parse(body: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(body).or_else(|_| {
        let mut mended = body.to_vec();
        let mut at = 0;
        while at < mended.len() {
            match mended[at..] {
                [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', _, _, ..] => {
                    mended[at + 2..at + 6].copy_from_slice(b"fffd");
                }
                [b'\\', ..] => at += 2,
                _ => at += 1,
            }
        }
        serde_json::from_str(&String::from_utf8_lossy(&mended))
    })
}

pub fn uri(path: &Path) -> String {
    Url::from_file_path(path).map(String::from).unwrap_or_default()
}

/// Servers differ in what they escape, so files are compared by path.
pub fn path(uri: &str) -> Option<PathBuf> {
    Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn messages_are_counted_in_bytes_and_found_after_a_banner() {
        let bytes = [b"Now using node\n\n".to_vec(), frame(&json!("記😀")), frame(&json!(2))].concat();
        let mut input = &bytes[..];
        for expected in [Some(json!("記😀")), Some(json!(2)), None] {
            assert_eq!(read(&mut input).await, Ok(expected));
        }
    }

    #[tokio::test]
    async fn what_is_too_large_or_not_the_protocol_is_refused() {
        let endless = "x".repeat(10_000);
        for (text, why) in [
            ("Content-Length: 99999999999\r\n\r\n", "32 MiB"),
            ("content-length: 1\r\n\r\n{", "not JSON"),
            (&endless, "not LSP"),
        ] {
            assert!(read(&mut text.as_bytes()).await.unwrap_err().contains(why));
        }
    }

    #[test]
    fn half_an_emoji_does_not_lose_the_message() {
        assert_eq!(parse(br#""\\ud83d \ud83d...""#).unwrap(), "\\ud83d \u{fffd}...");
    }

    #[test]
    fn a_path_survives_its_uri() {
        let odd = Path::new("/a b/記#%20?.py");
        assert_eq!(path(&uri(odd)).as_deref(), Some(odd));
        assert_eq!(path("jdt://contents/rt.jar"), None);
    }
}
