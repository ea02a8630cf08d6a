//! Splits bash into simple commands, without running or expanding anything. Bad syntax is read as far as it goes,
//! since bash runs the lines before an error.

use std::mem::take;

const MAX_DEPTH: usize = 32;

#[derive(Debug, Default)]
pub struct Script {
    /// With quotes removed, and those inside substitutions too. Each has at least one word.
    pub commands: Vec<Vec<String>>,
    /// The files named after `<` and `>`.
    pub redirected: Vec<String>,
    /// Here-documents and here-strings.
    pub inputs: Vec<String>,
    /// Whether it is more than literal words joined by `&&`, `||`, `|` and `;`, with output at most merged or dropped.
    pub intricate: bool,
}

struct Reader<'a> {
    rest: &'a str,
    script: &'a mut Script,
    depth: usize,
    /// Their bodies begin after the current line.
    documents: Vec<Document>,
}

struct Document {
    delimiter: String,
    expands: bool,
}

impl Script {
    /// None if it is nested too deeply.
    pub fn parse(text: &str) -> Option<Self> {
        let mut script = Self::default();
        Reader { rest: text, script: &mut script, depth: 0, documents: Vec::new() }.list(false)?;
        Some(script)
    }
}

impl Reader<'_> {
    /// Reads commands to the end of the text or, if `enclosed`, to the closing bracket.
    fn list(&mut self, enclosed: bool) -> Option<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return None;
        }
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            if self.rest.is_empty() || (enclosed && self.eat(")")) {
                break;
            } else if self.rest.starts_with('#') {
                self.script.intricate = true;
                self.rest = &self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..];
            } else if let Some(operator) = self.redirection() {
                self.redirect(operator)?;
            } else if let Some(separator) = self.eat_any(&["&&", "||", "|&", "|", ";", "\n", "&", "(", ")"]) {
                self.end_command(&mut words);
                self.script.intricate |= matches!(separator, "&" | "(" | ")");
                match separator {
                    "(" => self.list(true)?,
                    "\n" => self.read_documents()?,
                    _ => {}
                }
            } else {
                words.push(self.word()?);
            }
        }
        self.end_command(&mut words);
        self.depth -= 1;
        Some(())
    }

    fn end_command(&mut self, words: &mut Vec<String>) {
        if !words.is_empty() {
            self.script.commands.push(take(words));
        }
    }

    fn redirection(&mut self) -> Option<&'static str> {
        let start = self.rest;
        self.rest = start.trim_start_matches(|c: char| c.is_ascii_digit());
        let operators = ["<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">"];
        let is_substitution = self.rest.starts_with("<(") || self.rest.starts_with(">(");
        let operator = if is_substitution { None } else { self.eat_any(&operators) };
        if operator.is_none() {
            self.rest = start;
        }
        operator
    }

    fn redirect(&mut self, operator: &str) -> Option<()> {
        self.skip_blanks();
        let start = self.rest;
        let target = self.word()?;
        let quoted = start[..start.len() - self.rest.len()].contains(['\'', '"', '\\']);
        match (operator, target.as_str()) {
            (">&", "1" | "2") | (">" | "&>" | "<", "/dev/null") => return Some(()),
            ("<<<", _) => self.script.inputs.push(target),
            ("<<" | "<<-", _) => self.documents.push(Document { delimiter: target, expands: !quoted }),
            _ => self.script.redirected.push(target),
        }
        self.script.intricate = true;
        Some(())
    }

    fn read_documents(&mut self) -> Option<()> {
        for Document { delimiter, expands } in take(&mut self.documents) {
            let mut body = String::new();
            for line in self.rest.split_inclusive('\n') {
                self.rest = &self.rest[line.len()..];
                if line.trim_start_matches('\t').trim_end_matches('\n') == delimiter {
                    break;
                }
                body += line;
            }
            if expands {
                self.within(&body).expanding(None, &mut String::new())?;
            }
            self.script.inputs.push(body);
        }
        Some(())
    }

    fn word(&mut self) -> Option<String> {
        let mut word = String::new();
        loop {
            if self.eat_any(&["<(", ">("]).is_some() {
                self.script.intricate = true;
                self.list(true)?;
            } else if self.eat("$'") {
                self.script.intricate = true;
                word += &self.escaped_until('\'').replace("\\n", "\n").replace("\\t", "\t");
            } else if self.rest.starts_with([' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>']) {
                return Some(word);
            } else {
                match self.next() {
                    None => return Some(word),
                    Some('\\') => word.extend(self.next().filter(|c| *c != '\n')),
                    Some('"') => self.expanding(Some('"'), &mut word)?,
                    Some('\'') => {
                        let closed = self.rest.split_once('\'');
                        self.script.intricate |= closed.is_none();
                        let (quoted, rest) = closed.unwrap_or((self.rest, ""));
                        word += quoted;
                        self.rest = rest;
                    }
                    Some(c) => {
                        self.script.intricate |= "*?[{".contains(c);
                        self.character(c, &mut word)?;
                    }
                }
            }
        }
    }

    /// Reads text in which only substitutions and a few escapes are special, up to `end`.
    fn expanding(&mut self, end: Option<char>, word: &mut String) -> Option<()> {
        while let Some(c) = self.next() {
            match c {
                _ if Some(c) == end => return Some(()),
                '\\' if self.rest.starts_with(['$', '`', '"', '\\', '\n']) => {
                    word.extend(self.next().filter(|c| *c != '\n'));
                }
                _ => self.character(c, word)?,
            }
        }
        self.script.intricate = true;
        Some(())
    }

    /// Adds `c` to the word, or reads the substitution that it opens.
    fn character(&mut self, c: char, word: &mut String) -> Option<()> {
        self.script.intricate |= matches!(c, '$' | '`');
        match c {
            '$' if self.eat("(") => self.list(true),
            '`' => {
                let inner = self.escaped_until('`');
                self.within(&inner).list(false)
            }
            _ => {
                word.push(c);
                Some(())
            }
        }
    }

    /// The text up to the next `end` that has no backslash before it.
    fn escaped_until(&mut self, end: char) -> String {
        let mut text = String::new();
        while let Some(c) = self.next().filter(|c| *c != end) {
            let escapes = c == '\\' && self.rest.starts_with([end, '\\']);
            text.extend(if escapes { self.next() } else { Some(c) });
        }
        text
    }

    fn within<'b>(&'b mut self, text: &'b str) -> Reader<'b> {
        Reader { rest: text, script: self.script, depth: self.depth, documents: Vec::new() }
    }

    fn skip_blanks(&mut self) {
        while self.eat_any(&[" ", "\t", "\\\n"]).is_some() {}
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }
}
