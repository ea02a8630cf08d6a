//! The text between kioku's markers in an AGENTS.md. It works on bytes, so that all the rest stays as it is.

pub const BEGIN: &str = "<!-- kioku:begin -->";
pub const END: &str = "<!-- kioku:end -->";

/// The file with `lines` between its markers. None if it has no marker.
pub fn refreshed(file: &[u8], lines: &[String]) -> Result<Option<Vec<u8>>, String> {
    // One byte for each code unit of the file, which is all that it takes to find ASCII.
    let (width, low) = match file {
        [0xff, 0xfe, ..] => (2, 0),
        [0xfe, 0xff, ..] => (2, 1),
        _ => (1, 0),
    };
    let narrow = |unit: &[u8]| if width == 1 || unit[1 - low] == 0 { unit[low] } else { 0xff };
    let view: Vec<_> = file.chunks_exact(width).map(narrow).collect();
    let Some((start, end)) = locate(&view)? else { return Ok(None) };
    let ending = ["\r\n", "\r"].into_iter().find(|ending| view[..start].ends_with(ending.as_bytes())).unwrap_or("\n");
    let text = lines.iter().flat_map(|line| line.bytes().chain(ending.bytes()));
    let wide: Vec<_> = text.flat_map(|byte| (0..width).map(move |at| if at == low { byte } else { 0 })).collect();
    Ok(Some([&file[..start * width], &wide, &file[end * width..]].concat()))
}

/// From the end of the first marker's line to the start of the second's. Markers in a code block are only examples.
fn locate(text: &[u8]) -> Result<Option<(usize, usize)>, String> {
    let (mut begin, mut end, mut fence) = (None, None, None);
    let (mut next, mut number) = (0, 0);
    while next < text.len() {
        let (start, rest) = (next, &text[next..]);
        let length = rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(rest.len());
        next += length + 1 + usize::from(rest[length..].starts_with(b"\r\n"));
        number += 1;
        let line = &rest[..length];
        // Past indentation and a byte order mark.
        let line = &line[line.iter().position(u8::is_ascii_graphic).unwrap_or(length)..];
        fence = match (fence, fence_of(line)) {
            (None, opened) => opened,
            (Some((sign, size)), Some(it)) if it.0 == sign && it.1 >= size => None,
            (open, _) => open,
        };
        if fence.is_some() || !line.starts_with(b"<") {
            continue;
        }
        let squeezed = |text: &[u8]| {
            text.iter().filter(|byte| byte.is_ascii_graphic()).map(u8::to_ascii_lowercase).collect::<Vec<_>>()
        };
        let line = squeezed(line);
        let fault = |what: &str| Err(format!("line {number} {what}"));
        match (line == squeezed(BEGIN.as_bytes()), line == squeezed(END.as_bytes())) {
            (true, _) if begin.is_some() => return fault(&format!("has a second `{BEGIN}`")),
            (_, true) if end.is_some() => return fault(&format!("has a second `{END}`")),
            (_, true) if begin.is_none() => return fault(&format!("has `{END}` with no `{BEGIN}` before it")),
            (true, _) => begin = Some((next, number)),
            (_, true) => end = Some(start),
            _ if line.starts_with(b"<!--kioku:begin") || line.starts_with(b"<!--kioku:end") => {
                return fault(&format!("has a broken marker; a line must hold only `{BEGIN}` or `{END}`"));
            }
            _ => {}
        }
    }
    match (begin, end) {
        (Some((_, number)), None) => Err(format!("line {number} has `{BEGIN}` with no `{END}` after it")),
        (begin, end) => Ok(begin.map(|(start, _)| start).zip(end)),
    }
}

/// The sign and the length of a code block's fence.
fn fence_of(line: &[u8]) -> Option<(u8, usize)> {
    let sign = *line.first().filter(|sign| matches!(sign, b'`' | b'~'))?;
    let size = line.iter().take_while(|byte| **byte == sign).count();
    (size >= 3 && !line[size..].contains(&b'`')).then_some((sign, size))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refresh(file: &[u8]) -> Result<Option<Vec<u8>>, String> {
        refreshed(file, &["new".into()])
    }

    #[test]
    fn every_other_byte_stays_in_any_encoding() {
        let encodings: [fn(&str) -> Vec<u8>; 4] = [
            |text| text.into(),
            |text| [b"caf\xe9\n", text.as_bytes()].concat(),
            |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for (encode, ending) in encodings.iter().flat_map(|encode| ["\n", "\r\n", "\r"].map(|ending| (encode, ending)))
        {
            let file = |inner: &str| {
                let text =
                    format!("\u{feff}{BEGIN} \n{inner}<!--kioku:end-->\n上\n````\n```\n{BEGIN}\n````\nUse `{END}`");
                encode(&text.replace('\n', ending))
            };
            assert_eq!(refresh(&file("old\n\n")), Ok(Some(file("new\n"))));
            assert_eq!(refresh(&file("")), Ok(Some(file("new\n"))));
        }
        assert_eq!(refresh(b"# Rules\n"), Ok(None));
    }

    #[test]
    fn doubled_or_broken_markers_are_refused_with_their_line() {
        for (lines, fault) in [
            (&[BEGIN, END, BEGIN, END][..], "line 3 has a second"),
            (&[BEGIN, END, END], "line 3 has a second"),
            (&[END, BEGIN], "line 1 has"),
            (&["", BEGIN], "line 2 has"),
            (&[BEGIN, "<!-- kioku:end"], "line 2 has a broken"),
            (&["<!-- kioku:begin --> mine <!-- kioku:end -->"], "line 1 has a broken"),
        ] {
            assert!(refresh(lines.join("\r\n").as_bytes()).unwrap_err().starts_with(fault), "{lines:?}");
        }
    }
}
