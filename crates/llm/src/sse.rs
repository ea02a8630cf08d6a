//! Server-sent events, reduced to the `data` of each. Every provider repeats the event's name inside it.

/// Enough of a body that is no event stream to say what it was.
const STRAY_LIMIT: usize = 4096;

#[derive(Default)]
pub(crate) struct Parser {
    line: Vec<u8>,
    data: Vec<u8>,
    after_cr: bool,
    stray: Vec<u8>,
}

impl Parser {
    /// Consumes `input` up to the end of the next event, or all of it when there is none yet.
    pub fn next(&mut self, input: &mut &[u8]) -> Option<String> {
        while let Some(&first) = input.first() {
            if std::mem::take(&mut self.after_cr) && first == b'\n' {
                *input = &input[1..];
                continue;
            }
            let Some(end) = input.iter().position(|byte| matches!(byte, b'\n' | b'\r')) else {
                self.line.extend_from_slice(std::mem::take(input));
                break;
            };
            self.line.extend_from_slice(&input[..end]);
            self.after_cr = input[end] == b'\r';
            *input = &input[end + 1..];
            if !self.line.is_empty() {
                self.end_line();
            } else if let Some(data) = self.take_data() {
                return Some(data);
            }
        }
        None
    }

    /// The last event, where the stream closed before its blank line. It may be incomplete.
    pub fn finish(&mut self) -> Option<String> {
        self.end_line();
        self.take_data()
    }

    /// The bytes held for an event that has not ended yet.
    pub fn pending(&self) -> usize {
        self.line.len() + self.data.len()
    }

    /// The first lines that were neither fields nor comments.
    pub fn stray(&self) -> String {
        String::from_utf8_lossy(&self.stray).trim().to_owned()
    }

    fn end_line(&mut self) {
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        // llama.cpp has reported failures in a field named `error`.
        if let Some(data) = line.strip_prefix(b"data:") {
            self.data.extend_from_slice(data);
            self.data.push(b'\n');
        } else if let Some(error) = line.strip_prefix(b"error:") {
            self.data = [br#"{"error":"#, error, b"}"].concat();
        } else if ![":", "event:", "id:", "retry:"].iter().any(|field| line.starts_with(field.as_bytes())) {
            self.stray.extend(line.iter().chain(b"\n").take(STRAY_LIMIT - self.stray.len()));
        }
        self.line.clear();
    }

    fn take_data(&mut self) -> Option<String> {
        let data = String::from_utf8_lossy(self.data.trim_ascii()).into_owned();
        self.data.clear();
        (!data.is_empty()).then_some(data)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events(body: &str, piece: usize) -> Vec<String> {
        let mut parser = Parser::default();
        let mut events = Vec::new();
        for mut piece in body.as_bytes().chunks(piece) {
            events.extend(std::iter::from_fn(|| parser.next(&mut piece)));
        }
        events.extend(parser.finish());
        events
    }

    #[test]
    fn every_line_ending_and_split_gives_the_same_events() {
        let body = "\u{feff}data: 記憶\n\n: comment\n\nevent: x\nid: 1\ndata:a\ndata:b\n\ndata:\n\ndata: last";
        for ending in ["\n", "\r\n", "\r"] {
            for piece in 1..9 {
                assert_eq!(events(&body.replace('\n', ending), piece), ["記憶", "a\nb", "last"]);
            }
        }
    }

    #[test]
    fn an_error_field_reads_as_an_error_event() {
        assert_eq!(events("error: {\"code\":400}\n\n", 3), [r#"{"error": {"code":400}}"#]);
    }
}
