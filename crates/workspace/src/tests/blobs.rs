use std::collections::HashSet;
use std::os::unix::fs::FileExt;

use super::*;

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof().fill(&mut bytes);
    bytes
}

fn first_pack(fixture: &Fixture) -> fs::File {
    fs::OpenOptions::new().write(true).open(fixture.path("00000001.pack")).unwrap()
}

#[test]
fn copies_are_stored_once_and_survive_reopening() {
    let fixture = Fixture::new();
    let contents = [Vec::new(), b"short".to_vec(), vec![b'a'; 100_000], noise(1, 5000)];
    let blobs = Blobs::open(fixture.path("new/dir")).unwrap();
    let digests = blobs.put_all(contents.iter().map(Vec::as_slice)).unwrap();
    let size = blobs.size();
    assert!(size < 6000, "repetitive contents are compressed");
    drop(blobs);
    let blobs = Blobs::open(fixture.path("new/dir")).unwrap();
    for (digest, bytes) in digests.iter().zip(&contents) {
        assert_eq!((&blobs.get(digest).unwrap(), &blobs.put(bytes).unwrap()), (bytes, digest));
    }
    assert_eq!(blobs.size(), size);
    assert_eq!(kind(blobs.get(&Digest::of(b"other"))), ErrorKind::NotFound);
    assert_eq!(state_of(&fixture.path("new/dir/00000001.pack")).unwrap().unwrap().mode, 0o600);
}

#[test]
fn damage_is_noticed_and_healed_by_the_next_put() {
    let fixture = Fixture::new();
    let blobs = Blobs::open(&fixture.root).unwrap();
    let digest = blobs.put(b"precious").unwrap();
    first_pack(&fixture).write_all_at(b"X", blobs.size() - 1).unwrap();
    assert_eq!(kind(blobs.get(&digest)), ErrorKind::Corrupt);
    blobs.put(b"precious").unwrap();
    drop(blobs);
    assert_eq!(Blobs::open(&fixture.root).unwrap().get(&digest).unwrap(), b"precious");
}

#[test]
fn a_record_torn_anywhere_costs_only_itself() {
    for cut in [1, 6, 20, 33] {
        let fixture = Fixture::new();
        let blobs = Blobs::open(&fixture.root).unwrap();
        let (first, second) = (blobs.put(b"first").unwrap(), blobs.put(b"second").unwrap());
        first_pack(&fixture).set_len(blobs.size() - cut).unwrap();
        let third = Blobs::open(&fixture.root).unwrap().put(b"third").unwrap();
        let blobs = Blobs::open(&fixture.root).unwrap();
        assert_eq!([first, second, third].map(|digest| blobs.get(&digest).is_ok()), [true, false, true]);
    }
}

#[test]
fn collecting_frees_what_it_promised_and_keeps_the_rest() {
    let fixture = Fixture::new();
    let blobs = Blobs::open(&fixture.root).unwrap();
    let digests: Vec<_> = (0..7).map(|seed| blobs.put(&noise(seed, 3 << 20)).unwrap()).collect();
    assert_eq!(fixture.names(".").len(), 2);
    let live = HashSet::from([digests[1], digests[6], Digest::of(b"never stored")]);
    let promised = blobs.reclaimable(&live);
    assert!(promised > 15 << 20);
    assert_eq!((blobs.collect(&live).unwrap(), blobs.reclaimable(&live)), (promised, 0));
    for blobs in [blobs, Blobs::open(&fixture.root).unwrap()] {
        assert!(digests.iter().all(|digest| blobs.get(digest).is_ok() == live.contains(digest)));
    }
}
