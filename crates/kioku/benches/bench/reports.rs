//! What looking for test runs adds to output that holds none, against keeping and hashing that output.

use std::hint::black_box;

use kioku_reports::Recogniser;
use kioku_sandbox::Capture;

use crate::measure::{in_turns, time};
use crate::report::Report;

const BYTES: usize = 32 << 20;

pub fn run(report: &mut Report) {
    let log = "2031-04-05T06:07:08Z INFO served GET /api/items?page=3 to a client in 12 ms, status 200\n";
    let rows = [("a log", log), ("source code", include_str!("measure.rs")), ("short numbers", "123456\n")];
    let rows = rows.map(|(name, text)| {
        let output = text.repeat(BYTES / text.len());
        let feed = |push: &mut dyn FnMut(&[u8])| time(|| output.as_bytes().chunks(64 << 10).for_each(push));
        let mut keep = || {
            let capture = Capture::default();
            feed(&mut |chunk| capture.push(chunk))
        };
        let mut recognise = || {
            let mut recogniser = Recogniser::default();
            feed(&mut |chunk| black_box(&mut recogniser).push(chunk))
        };
        let [kept, recognised] = in_turns(10, [&mut keep, &mut recognise]);
        [name.into(), kept.to_string(), recognised.to_string(), format!("{:.2}", recognised.ratio_to(&kept))]
    });
    report.table(["32 MiB of", "keeping and hashing", "looking for tests", "ratio"], rows);
}
