//! The encodings that text files come in.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Stands for one byte that is not valid UTF-8, and is itself one byte long.
pub const STRAY_BYTE: char = '\u{1a}';
pub const BOM: char = '\u{feff}';

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    /// Gives every byte a character and back, so any other 8-bit encoding survives an edit too.
    Windows1252,
}

/// How a file stores its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub encoding: Encoding,
    /// The length of the byte order mark, or 0.
    pub bom: usize,
}

/// The text of any bytes, without its byte order mark.
pub fn decode(bytes: &[u8]) -> String {
    Format::of(bytes).unwrap_or(Format { encoding: Encoding::Utf8, bom: 0 }).decode(bytes)
}

/// The same, or `None` for a binary file.
pub fn text_of(bytes: &[u8]) -> Option<String> {
    Format::of(bytes).map(|format| format.decode(bytes))
}

impl Format {
    /// `None` for a binary file.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let (encoding, bom) = match bytes {
            [0xff, 0xfe, 0, 0, ..] => return None,
            [0xff, 0xfe, ..] => (Encoding::Utf16Le, 2),
            [0xfe, 0xff, ..] => (Encoding::Utf16Be, 2),
            [0xef, 0xbb, 0xbf, ..] => (Encoding::Utf8, 3),
            _ if bytes[..bytes.len().min(8192)].contains(&0) => (unmarked_utf16(bytes)?, 0),
            _ if is_mostly_utf8(bytes) => (Encoding::Utf8, 0),
            _ => (Encoding::Windows1252, 0),
        };
        Some(Self { encoding, bom })
    }

    pub fn decode(self, bytes: &[u8]) -> String {
        let bytes = &bytes[self.bom..];
        match self.encoding {
            Encoding::Utf8 => String::from_utf8_lossy(bytes),
            Encoding::Utf16Le => UTF_16LE.decode_without_bom_handling(bytes).0,
            Encoding::Utf16Be => UTF_16BE.decode_without_bom_handling(bytes).0,
            Encoding::Windows1252 => WINDOWS_1252.decode_without_bom_handling(bytes).0,
        }
        .into_owned()
    }

    /// Like `decode`, but such that `stored_len` of any stretch is its true length in the file.
    pub fn decode_aligned(self, bytes: &[u8]) -> String {
        if self.encoding != Encoding::Utf8 {
            return self.decode(bytes);
        }
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes[self.bom..].utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| STRAY_BYTE));
        }
        text
    }

    pub fn stored_len(self, text: &str) -> usize {
        match self.encoding {
            Encoding::Utf8 => text.len(),
            Encoding::Utf16Le | Encoding::Utf16Be => 2 * text.encode_utf16().count(),
            Encoding::Windows1252 => text.chars().count(),
        }
    }

    /// `None` if the encoding lacks one of the characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self.encoding {
            Encoding::Utf8 => Some(text.into()),
            Encoding::Utf16Le => Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Encoding::Utf16Be => Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Encoding::Windows1252 => {
                let (bytes, _, lossy) = WINDOWS_1252.encode(text);
                (!lossy).then(|| bytes.into_owned())
            }
        }
    }
}

fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if str::from_utf8(bytes).is_ok() {
        return true;
    }
    let wide: usize = bytes.utf8_chunks().map(|chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count()).sum();
    wide >= bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum()
}

/// Without a mark, UTF-16 is recognised only where it is nearly all ASCII.
fn unmarked_utf16(bytes: &[u8]) -> Option<Encoding> {
    let (units, []) = bytes[..bytes.len().min(8192)].as_chunks::<2>() else { return None };
    let fits = |low: usize| {
        let is_ascii = |unit: &&[u8; 2]| unit[1 - low] == 0 && matches!(unit[low], b'\t' | b'\n' | b'\r' | b' '..=b'~');
        units.len() >= 4 && !units.contains(&[0, 0]) && units.iter().filter(is_ascii).count() * 10 >= units.len() * 8
    };
    fits(0).then_some(Encoding::Utf16Le).or_else(|| fits(1).then_some(Encoding::Utf16Be))
}

/// Whether lines end in a lone CR, as on the classic Mac OS. Where there is any LF, a lone CR is part of its line.
pub fn has_cr_endings(text: &[u8]) -> bool {
    !text.contains(&b'\n') && text.contains(&b'\r')
}

/// At most `max` bytes of `text`, cut between characters.
pub fn clip(text: &str, max: usize) -> &str {
    &text[..text.floor_char_boundary(max)]
}
