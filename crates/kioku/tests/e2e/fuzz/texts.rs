//! Mentions and test reports.

use kioku_protocol::mention::{self, MAX_HANDLE_LENGTH, is_handle_character};
use kioku_reports::{Recogniser, Report, read_junit};

use super::{mutate, rounds};

#[test]
fn a_mention_is_a_handle_after_an_at_sign_and_never_in_code_or_a_quotation() {
    let pieces =
        "@|@bob| @ann |-|_|a| |    |\t|\n|\n\n|`|``|```|~~~|\"|“|”|„|「|」|>|://|www.|.|/|\\|é|記|🙂|0123456789abcdef";
    let pieces: Vec<_> = pieces.split('|').collect();
    let handles = |text: &str| Vec::from_iter(mention::find(text).into_iter().map(|range| text[range].to_owned()));
    let mut found = 0;
    rounds(3000, |random| {
        let text: String = (0..random.usize(..30)).map(|_| *random.choice(&pieces).unwrap()).collect();
        let mut end = 0;
        for range in mention::find(&text) {
            assert!(
                text[end..range.start].ends_with('@') && (1..=MAX_HANDLE_LENGTH).contains(&range.len()),
                "{text:?}"
            );
            (end, found) = (range.end, found + 1);
            assert!(text[range].chars().all(is_handle_character), "{text:?}");
        }
        assert_eq!(handles(&text.replace('\n', "\r\n")), handles(&text), "{text:?}");
        let fence = "~".repeat(100);
        assert_eq!(handles(&format!("{fence}\n{text}\n{fence}\n@last")), ["last"], "{text:?}");
        assert_eq!(handles(&format!("> {}", text.replace('\n', "\n> "))), [""; 0], "{text:?}");
    });
    assert!(found > 100);
}

#[test]
fn damaged_test_output_reads_the_same_however_it_arrives() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../reports/fixtures")).unwrap();
    let mut outputs: Vec<_> = folder.map(|entry| std::fs::read(entry.unwrap().path()).unwrap()).collect();
    outputs.sort();
    rounds(600, |random| {
        let original = [&random.choice(&outputs).unwrap()[..], random.choice(&outputs).unwrap()].concat();
        let output = (0..4).fold(original, |output, _| mutate::bytes(random, &output));
        let [whole, in_pieces] = [usize::MAX, random.usize(1..200)].map(|size| {
            let mut recogniser = Recogniser::default();
            output.chunks(size).for_each(|chunk| recogniser.push(chunk));
            recogniser.finish()
        });
        assert_eq!(whole, in_pieces, "{}", output.escape_ascii());
        whole.iter().for_each(assert_bounded);
    });
}

#[test]
fn damaged_junit_is_read_within_bounds_and_a_part_never_passes_for_the_whole() {
    let xml = r#"<?xml version="1.0"?><testsuites><testsuite name="記憶" tests="4"><testcase classname="a" name="b"/>
        <testcase name="c &amp; d" file="t.py" line="3"><failure message="1 &lt; 2&#10;">t.py:4: in c
        <![CDATA[ at f (src/é.js:1:2) ]]></failure></testcase><!-- note --><testcase name="e"><skipped/></testcase>
        <error>thread 'x' panicked at src/lib.rs:1:2:</error></testsuite></testsuites>"#;
    assert_eq!(read_junit(xml).map(|report| (report.counts.total(), report.incomplete)), Some((4, false)));
    for (end, _) in xml.char_indices() {
        assert!(read_junit(&xml[..end]).is_none_or(|report| report.incomplete), "{}", &xml[..end]);
    }
    rounds(2000, |random| {
        read_junit(&String::from_utf8_lossy(&mutate::bytes(random, xml.as_bytes()))).iter().for_each(assert_bounded);
    });
}

fn assert_bounded(report: &Report) {
    assert!(report.failures.len() <= 8, "{report:?}");
    assert!(report.failures.iter().all(|failure| failure.message.len() <= 500), "{report:?}");
}
