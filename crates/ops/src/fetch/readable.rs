//! From a page's bytes to the text that a person would read there.

use std::io::{self, Read};
use std::sync::LazyLock;
use std::time::Instant;

use encoding_rs::{Encoding, UTF_8};
use html2text::render::{RichAnnotation, TaggedLine};
use html2text::{Element, Handle};
use kioku_protocol::text::{one_line, printable};
use kioku_protocol::{Code, Error, Result};
use regex::bytes::Regex;
use reqwest::Url;

use super::download::Body;
use super::shown;

/// Wide enough that code is seldom wrapped.
const WIDTH: usize = 200;
/// Browsers go no deeper either.
const MAX_DEPTH: usize = 512;
const HEAD_BYTES: usize = 4096;
const CLUTTER: [&str; 6] = ["nav", "footer", "svg", "template", "select", "iframe"];

pub fn text(body: &Body, deadline: Instant) -> Result<String> {
    let Body { url, content_type, bytes } = body;
    let media_type = content_type.split(';').next().unwrap_or_default().trim();
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let is_html = media_type.contains("html") || media_type.is_empty() && head.trim_ascii_start().starts_with(b"<");
    let declared = || charset(head).filter(|_| is_html || media_type.ends_with("xml")).map(Encoding::output_encoding);
    // A byte order mark outranks both.
    let (text, ..) = charset(content_type.as_bytes()).or_else(declared).unwrap_or(UTF_8).decode(bytes);
    if media_type == "application/pdf" || !is_html && text.contains('\0') {
        let message = format!("{} is not text: its type is `{}`", shown(url), one_line(media_type, 80));
        return Err(Error::new(Code::InvalidArgument, message).hint("Download it with a command."));
    }
    if !is_html {
        return Ok(printable(&text).into_owned());
    }
    render(&text, url, deadline).map(|text| printable(&text).into_owned()).map_err(|cause| {
        Error::new(Code::Io, format!("{} cannot be made into text: {cause}", shown(url)))
            .hint("Download it with a command.")
    })
}

/// As a `Content-Type`, a `<meta>` or an XML declaration gives it.
fn charset(text: &[u8]) -> Option<&'static Encoding> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(?:^[^<]*;\s*charset|<meta[^>]*charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w:-]+)"#).unwrap()
    });
    Encoding::for_label_no_replacement(&LABEL.captures(text)?[1])
}

fn render(html: &str, url: &Url, deadline: Instant) -> Result<String, Box<dyn std::error::Error>> {
    let config = html2text::config::rich().allow_width_overflow().no_table_borders();
    let mut dom = config.parse_html(Until { bytes: html.as_bytes(), deadline })?;
    let mut mains = Vec::new();
    prune(&dom.document, 0, &mut mains)?;
    // Dropping a node empties all below it, so the whole document has to outlive its part.
    let _whole = dom.document.clone();
    if let [main] = mains.as_slice() {
        dom.document = main.clone();
    }
    let lines = config.render_to_lines(config.dom_to_render_tree(&dom)?, WIDTH)?;
    let mut lines: Vec<_> = lines.iter().map(|line| with_links(line, url)).collect();
    lines.dedup_by(|next, last| next.is_empty() && last.is_empty());
    Ok(lines.join("\n").trim_matches('\n').into())
}

/// Removes what is not the page's matter, and collects its `<main>` elements.
fn prune(node: &Handle, depth: usize, mains: &mut Vec<Handle>) -> Result<(), &'static str> {
    if depth > MAX_DEPTH {
        return Err("its elements are nested too deeply");
    }
    let is_one_of =
        |node: &Handle, tags: &[&str]| matches!(&node.data, Element { name, .. } if tags.contains(&&*name.local));
    if is_one_of(node, &["main"]) {
        mains.push(node.clone());
    }
    node.children.borrow_mut().retain(|child| !is_one_of(child, &CLUTTER));
    node.children.borrow().iter().try_for_each(|child| prune(child, depth + 1, mains))
}

/// Links are written in place and in full, since a list at the end would be pages away.
fn with_links(line: &TaggedLine<Vec<RichAnnotation>>, base: &Url) -> String {
    let target = |tags: &[RichAnnotation]| {
        tags.iter().find_map(|tag| match tag {
            RichAnnotation::Link(href) if !href.starts_with('#') => base.join(href).ok().filter(super::is_web),
            _ => None,
        })
    };
    let pieces: Vec<_> = line.tagged_strings().map(|piece| (target(&piece.tag), piece.s.as_str())).collect();
    let mut text = String::new();
    for run in pieces.chunk_by(|a, b| a.0 == b.0) {
        let words: String = run.iter().map(|(_, words)| *words).collect();
        match &run[0].0 {
            Some(url) if !words.trim().is_empty() => text.extend(["[", &words, "](", url.as_str(), ")"]),
            _ => text += &words,
        }
    }
    text.trim_end().into()
}

/// Parsing can take time in the square of a page's length, and this is the only way to stop it.
struct Until<'a> {
    bytes: &'a [u8],
    deadline: Instant,
}

impl Read for Until<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if Instant::now() > self.deadline { Err(io::ErrorKind::TimedOut.into()) } else { self.bytes.read(buffer) }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn read(content_type: &str, bytes: impl Into<Vec<u8>>) -> Result<String> {
        let url = Url::parse("https://a.example/docs/").unwrap();
        let body = Body { url, content_type: content_type.into(), bytes: bytes.into() };
        text(&body, Instant::now() + Duration::from_secs(600))
    }

    #[test]
    fn a_page_is_its_main_part_with_links_in_full() {
        let page = "<div>Banner</div><main><nav>Menu</nav><h1>Title</h1><script>x()</script>\
            <p>See <a href='next'>the <b>next</b></a> &amp; <a href='#top'>top</a>.</p><pre>a\n  b</pre></main>";
        let expected = "# Title\n\nSee [the next](https://a.example/docs/next) & top.\n\na\n  b";
        assert_eq!(read("text/html", page).unwrap(), expected);
    }

    #[test]
    fn the_charset_comes_from_the_mark_the_header_or_the_page() {
        for (content_type, bytes) in [
            ("text/plain; charset=\"shift_jis\"", &b"\x8bL\x89\xaf"[..]),
            ("text/html", b"<META CHARSET=Shift_JIS>\x8bL\x89\xaf"),
            ("", b"<meta http-equiv=content-type content='text/html; charset=sjis'>\x8bL\x89\xaf"),
            ("text/html; charset=utf-8", "<meta charset=latin1>記憶".as_bytes()),
            ("text/plain; charset=latin1", b"\xff\xfe\x18\x8a\xb6\x61"),
            ("application/json", "記憶".as_bytes()),
        ] {
            assert_eq!(read(content_type, bytes).unwrap(), "記憶", "{content_type}");
        }
    }

    #[test]
    fn what_cannot_be_text_is_refused() {
        assert!(read("image/png", *b"\x89PNG\0\0").unwrap_err().message.contains("not text"));
        assert_eq!(read("text/html", "<div>".repeat(500) + "deep").unwrap(), "deep");
        assert!(read("text/html", "<div>".repeat(600)).unwrap_err().message.contains("too deeply"));
        let url = Url::parse("https://a.example/").unwrap();
        assert!(render("<p>late", &url, Instant::now() - Duration::from_secs(1)).is_err());
    }
}
