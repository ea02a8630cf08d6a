//! From text to terms, in the same way for a memory and for a query.
//!
//! Terms are stored, so a change here needs a migration that makes the index again.

use unicode_normalization::UnicodeNormalization;

use super::english;

/// Longer words, such as encoded data, are known by their start.
const MAX_WORD_CHARS: usize = 64;
/// Chinese characters that are only grammar when they stand alone.
const GRAMMAR_CHARACTERS: &str = "的了是在我你他她它们吗呢吧和与也都就这那个什么怎哪何私";
/// Pairs of hiragana that are mostly endings and particles.
const GRAMMAR_PAIRS: &str = "です ます すか した して する しま まし ませ せん ない いる てい いま ある あり りま った \
    って から まで こと ため れる られ され ので には では とは どう どこ どの この その これ それ くだ ださ さい たか";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// An identifier or a dotted name as a whole. Its parts are words.
    Compound,
    /// Two characters of a script with no spaces, which are often a word.
    Pair,
    /// One Chinese character, or two katakana: a piece of a word.
    Piece,
    /// Hiragana, which are more often grammar than a word.
    Syllables,
}

impl Kind {
    pub fn weight(self) -> f32 {
        match self {
            Self::Word | Self::Compound | Self::Pair => 1.0,
            Self::Piece => 0.4,
            Self::Syllables => 0.15,
        }
    }
}

#[derive(Debug)]
pub struct Term<'a> {
    pub text: String,
    pub kind: Kind,
    /// What it was made from.
    pub source: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Spaced,
    /// Chinese characters and Hangul.
    Blocks,
    Katakana,
    Hiragana,
    None,
}

fn script(character: char) -> Script {
    match character {
        '_' | '-' | '.' | '\'' | '’' | '+' | '#' => Script::Spaced,
        '\u{3041}'..='\u{309f}' => Script::Hiragana,
        '\u{30a1}'..='\u{30fa}' | 'ー' => Script::Katakana,
        '々' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' | '\u{20000}'..='\u{323af}' => Script::Blocks,
        _ if character.is_alphanumeric() => Script::Spaced,
        _ => Script::None,
    }
}

/// Takes away accents and differences of width. Case stays, since it divides identifiers.
pub fn normalize(text: &str) -> String {
    if text.is_ascii() {
        return text.into();
    }
    text.nfkd().filter(|character| !('\u{300}'..='\u{36f}').contains(character)).nfc().collect()
}

/// `text` has been through [`normalize`].
pub fn split(text: &str) -> Vec<Term<'_>> {
    let mut terms = Vec::new();
    let mut rest = text;
    while let Some(kind) = rest.chars().next().map(script) {
        let (run, after) = rest.split_at(rest.find(|next| script(next) != kind).unwrap_or(rest.len()));
        rest = after;
        match kind {
            Script::Spaced => split_name(run, &mut terms),
            Script::Blocks => {
                let characters = windows(run, 1).filter(|character| !GRAMMAR_CHARACTERS.contains(character));
                terms.extend(characters.map(|character| unstemmed(character, Kind::Piece, character)));
                let pairs = windows(run, 2).filter(|pair| !pair.chars().all(|one| GRAMMAR_CHARACTERS.contains(one)));
                terms.extend(pairs.map(|pair| unstemmed(pair, Kind::Pair, pair)));
            }
            Script::Katakana => {
                // サーバー and サーバ are one word.
                let pairs = windows(run.trim_end_matches('ー'), 2);
                terms.extend(pairs.map(|pair| unstemmed(pair, Kind::Piece, run)));
            }
            Script::Hiragana => {
                let pairs = windows(run, 2).filter(|pair| !GRAMMAR_PAIRS.contains(pair));
                terms.extend(pairs.map(|pair| unstemmed(pair, Kind::Syllables, run)));
            }
            Script::None => {}
        }
    }
    terms
}

fn unstemmed<'a>(text: &str, kind: Kind, source: &'a str) -> Term<'a> {
    Term { text: text.into(), kind, source }
}

fn windows(run: &str, characters: usize) -> impl Iterator<Item = &str> {
    let bounds = run.char_indices().map(|(at, _)| at).chain([run.len()]);
    bounds.clone().zip(bounds.skip(characters)).map(|(start, end)| &run[start..end])
}

/// A word, or something like `config.maxRetries`.
fn split_name<'a>(run: &'a str, terms: &mut Vec<Term<'a>>) {
    let name = run.trim_end_matches(['.', '\'', '’']);
    if name.ends_with("n't") || name.ends_with("n’t") {
        return;
    }
    if ["c++", "c#", "f#", "g++"].iter().any(|language| name.eq_ignore_ascii_case(language)) {
        return terms.push(unstemmed(&name.to_lowercase(), Kind::Compound, name));
    }
    for dotted in name.split(['\'', '’', '+', '#']).flat_map(|piece| piece.split("..")) {
        let identifiers = dotted.split('.').filter(|identifier| identifier.contains(char::is_alphanumeric));
        if identifiers.clone().count() > 1 {
            terms.push(unstemmed(&fold(dotted), Kind::Compound, dotted));
        }
        for identifier in identifiers {
            let parts = parts(identifier);
            if parts.len() > 1 {
                terms.push(Term { text: english::stem(&fold(identifier)), kind: Kind::Compound, source: identifier });
            }
            let words = parts.into_iter().map(|part| (fold(part), part));
            let words = words.filter(|(word, _)| !english::is_stop_word(word));
            terms.extend(words.map(|(word, source)| Term { text: english::stem(&word), kind: Kind::Word, source }));
        }
    }
}

/// So that `max_retries`, `max-retries` and `maxRetries` are one.
fn fold(name: &str) -> String {
    name.chars().filter(|one| !matches!(one, '_' | '-')).flat_map(char::to_lowercase).take(MAX_WORD_CHARS).collect()
}

fn parts(identifier: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in identifier.split(['_', '-']).filter(|piece| !piece.is_empty()) {
        let (mut start, mut previous) = (0, ' ');
        for (at, character) in piece.char_indices() {
            // `HTTPServer` divides before its last capital, and `URLs` does not divide.
            let starts_word = || piece[at..].chars().skip(1).take(2).filter(|next| next.is_lowercase()).count() == 2;
            if at > 0 && character.is_uppercase() && (previous.is_lowercase() || starts_word()) {
                parts.push(&piece[start..at]);
                start = at;
            }
            previous = character;
        }
        parts.push(&piece[start..]);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(text: &str, expected: &str) {
        let terms: Vec<_> = split(&normalize(text)).into_iter().map(|term| term.text).collect();
        assert_eq!(terms.join(" "), expected);
    }

    #[test]
    fn english_is_stemmed_and_loses_its_grammar() {
        check("We didn't know that the café's builds broke...", "know cafe build break");
    }

    #[test]
    fn an_identifier_is_a_whole_and_its_parts_in_any_style() {
        for style in ["max_retries", "maxRetries", "--max-retries", "MAX_RETRIES", "ｍａｘ＿ｒｅｔｒｉｅｓ"]
        {
            check(style, "maxretri max retri");
        }
        check("HTTPServer URLs", "httpserver http server url");
        check("src/main.rs E0502 C++ 1.95", "src main.rs main rs e0502 c++ 1.95 1 95");
    }

    #[test]
    fn scripts_without_spaces_give_pairs() {
        check("ｻｰﾊﾞｰの設定をRedisにします", "サー ーバ 設 定 設定 redi にし");
        check("我的数据库", "数 据 库 的数 数据 据库");
    }
}
