//! Turning the terminal's bytes into events, where that takes a sense of time: a lone Esc, and a paste with no markers.

use std::io;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use termina::event::{KeyCode, KeyEventKind, Modifiers};
use termina::{Event, Parser};

const ESC: u8 = 0x1b;
const READ_BYTES: usize = 64 << 10;
/// Nobody types a line this long ahead.
const MAX_TYPED_BYTES: usize = 1000;
/// The keys that send a draft, or may.
const BREAKS: [char; 3] = ['\r', '\n', '\t'];

/// How long the rest of an escape sequence may take, here and over a network.
const LOCAL_ESCAPE: Duration = Duration::from_millis(25);
const REMOTE_ESCAPE: Duration = Duration::from_millis(150);
/// How long an Enter is held, in case it is only the end of a paste's first line.
const AFTER_KEY: Duration = Duration::from_millis(10);
const AFTER_LINE: Duration = Duration::from_millis(50);
/// The silence that ends a paste.
const AFTER_PASTE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Keyboard {
    parser: Parser,
    events: Vec<Event>,
    /// The text that has arrived without a pause, and is not yet known to be typed or pasted.
    burst: String,
    escape: Escape,
}

#[derive(Default, PartialEq)]
enum Escape {
    #[default]
    None,
    /// The last byte was one, and may start a sequence.
    Held,
    /// It was taken for the key.
    Released,
}

impl Keyboard {
    /// Reads input that is ready, and what follows it at once. `None` means that the terminal has gone.
    pub fn read(&mut self) -> io::Result<Option<Vec<Event>>> {
        let (stdin, mut bytes) = (io::stdin(), [0; READ_BYTES]);
        loop {
            match rustix::io::retry_on_intr(|| rustix::io::read(&stdin, &mut bytes))? {
                0 => return Ok(None),
                length => self.feed(&bytes[..length]),
            }
            let patience = Timespec { tv_sec: 0, tv_nsec: self.patience().subsec_nanos().into() };
            if rustix::io::retry_on_intr(|| poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&patience)))? == 0 {
                return Ok(Some(self.finish()));
            }
        }
    }

    fn feed(&mut self, bytes: &[u8]) {
        match self.escape {
            Escape::Held if !matches!(bytes, [b'[' | b'O', ..]) => self.parser.parse(&[], false),
            Escape::Released if is_rest_of_sequence(bytes) => self.parser.parse(&[ESC], true),
            _ => {}
        }
        for (at, &byte) in bytes.iter().enumerate() {
            // The parser would make one Esc of two.
            self.parser.parse(&[byte], bytes.get(at + 1) != Some(&ESC));
        }
        self.escape = if bytes.ends_with(&[ESC]) { Escape::Held } else { Escape::None };
        self.collect();
    }

    fn collect(&mut self) {
        while let Some(event) = self.parser.pop() {
            match as_text(&event) {
                Some(character) => self.burst.push(character),
                None => {
                    self.end_burst();
                    self.events.push(event);
                }
            }
        }
    }

    fn patience(&self) -> Duration {
        match self.escape {
            Escape::Held if std::env::var_os("SSH_CONNECTION").is_some() => REMOTE_ESCAPE,
            Escape::Held => LOCAL_ESCAPE,
            _ if self.burst.len() > MAX_TYPED_BYTES || has_inner_break(&self.burst) => AFTER_PASTE,
            _ if !self.burst.ends_with(BREAKS) => Duration::ZERO,
            _ if self.burst.len() == 1 => AFTER_KEY,
            _ => AFTER_LINE,
        }
    }

    fn finish(&mut self) -> Vec<Event> {
        if self.escape == Escape::Held {
            self.escape = Escape::Released;
            self.parser.parse(&[], false);
            self.collect();
        }
        self.end_burst();
        std::mem::take(&mut self.events)
    }

    fn end_burst(&mut self) {
        let burst = std::mem::take(&mut self.burst);
        if burst.len() > MAX_TYPED_BYTES || has_inner_break(&burst) {
            return self.events.push(Event::Paste(burst));
        }
        let mut keys = Parser::default();
        keys.parse(burst.as_bytes(), false);
        self.events.extend(std::iter::from_fn(|| keys.pop()));
    }
}

fn has_inner_break(text: &str) -> bool {
    text.trim_end_matches(BREAKS).contains(BREAKS)
}

fn as_text(event: &Event) -> Option<char> {
    let Event::Key(key) = event else { return None };
    match (key.code, key.modifiers) {
        _ if key.kind == KeyEventKind::Release => None,
        (KeyCode::Char(character), Modifiers::NONE | Modifiers::SHIFT) => Some(character),
        (KeyCode::Enter, Modifiers::NONE) => Some('\r'),
        (KeyCode::Char('j'), Modifiers::CONTROL) => Some('\n'),
        (KeyCode::Tab, Modifiers::NONE) => Some('\t'),
        _ => None,
    }
}

/// Whether one read holds what follows the Esc of a key, a mouse report or a paste. Typing brings a byte at a time.
fn is_rest_of_sequence(bytes: &[u8]) -> bool {
    let [b'[' | b'O', rest @ ..] = bytes else { return false };
    let parameters = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b';' | b':' | b'<')).count();
    let is_final = rest.get(parameters).is_some_and(|byte| b"ABCDFHIOZMmu~".contains(byte));
    is_final && (parameters > 0 || matches!(rest.get(1), None | Some(&ESC)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events(keyboard: &mut Keyboard, reads: &[&str]) -> Vec<Event> {
        reads.iter().for_each(|read| keyboard.feed(read.as_bytes()));
        keyboard.finish()
    }

    fn keys<const N: usize>(codes: [KeyCode; N]) -> [Event; N] {
        codes.map(|code| Event::Key(code.into()))
    }

    #[test]
    fn several_lines_are_a_paste_and_one_is_typed() {
        let keyboard = &mut Keyboard::default();
        assert_eq!(events(keyboard, &["a\r", "B\r", "c\r"]), [Event::Paste("a\rB\rc\r".into())]);
        assert_eq!(events(keyboard, &["a\tb"]), [Event::Paste("a\tb".into())]);
        assert_eq!(events(keyboard, &["記\r"]), keys([KeyCode::Char('記'), KeyCode::Enter]));
        assert_eq!(events(keyboard, &["\x1b[200~a\x1b", "\x1b\x1b", "[201~"]), [Event::Paste("a\x1b\x1b".into())]);
    }

    #[test]
    fn a_split_escape_sequence_is_never_text() {
        let keyboard = &mut Keyboard::default();
        assert_eq!(events(keyboard, &["\x1b", "[A"]), keys([KeyCode::Up]));
        assert_eq!(events(keyboard, &["\x1b", "a"]), keys([KeyCode::Escape, KeyCode::Char('a')]));
        assert_eq!(events(keyboard, &["\x1b\x1b"]), keys([KeyCode::Escape, KeyCode::Escape]));
        assert_eq!(events(keyboard, &["[3~"]), keys([KeyCode::Delete]));
        assert_eq!(events(keyboard, &["[m"]), keys([KeyCode::Char('['), KeyCode::Char('m')]));
    }
}
