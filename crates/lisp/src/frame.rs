//! Cuts messages into frames and joins them again.
//!
//! A frame is a 32-bit big-endian length, whose top bit says that the message goes on, and then that many bytes.

use std::io;

use bytes::{Buf, BytesMut};
use tokio_util::codec::Decoder;

use crate::MIB;

const FRAME_LIMIT: usize = MIB;
pub const MESSAGE_LIMIT: usize = 64 * MIB;
const CONTINUES: u32 = 1 << 31;
const HEADER: usize = 4;

pub fn encode(message: &[u8]) -> Vec<u8> {
    let mut frames = Vec::with_capacity(message.len() + HEADER * message.len().div_ceil(FRAME_LIMIT));
    let mut pieces = message.chunks(FRAME_LIMIT).peekable();
    while let Some(piece) = pieces.next() {
        let flag = if pieces.peek().is_some() { CONTINUES } else { 0 };
        frames.extend((piece.len() as u32 | flag).to_be_bytes());
        frames.extend(piece);
    }
    frames
}

#[derive(Default)]
pub struct Joiner {
    message: Vec<u8>,
}

impl Decoder for Joiner {
    type Item = Vec<u8>;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Vec<u8>>> {
        while let Some(header) = buffer.first_chunk::<HEADER>().copied().map(u32::from_be_bytes) {
            let size = (header & !CONTINUES) as usize;
            if size > FRAME_LIMIT {
                return Err(invalid(format!("a frame of {size} bytes is over the limit of 1 MiB")));
            }
            if self.message.len() + size > MESSAGE_LIMIT {
                return Err(invalid("a message is over the limit of 64 MiB".into()));
            }
            if buffer.len() < HEADER + size {
                buffer.reserve(HEADER + size - buffer.len());
                break;
            }
            self.message.extend(&buffer[HEADER..HEADER + size]);
            buffer.advance(HEADER + size);
            if header & CONTINUES == 0 {
                return Ok(Some(std::mem::take(&mut self.message)));
            }
        }
        Ok(None)
    }

    /// Half a frame at the end means that the worker died, which its exit status explains better.
    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Vec<u8>>> {
        self.decode(buffer)
    }
}

fn invalid(reason: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_survive_any_cutting_of_the_stream() {
        let mut random = fastrand::Rng::with_seed(1);
        let messages = [1, 70, MIB - 1, MIB, MIB + 1, 2 * MIB, 5].map(|size| vec![random.u8(..); size]);
        let stream: Vec<u8> = messages.iter().map(|message| encode(message)).collect::<Vec<_>>().concat();
        let (mut joiner, mut buffer, mut joined) = (Joiner::default(), BytesMut::new(), Vec::new());
        let mut rest = &stream[..];
        while !rest.is_empty() {
            let most = if random.bool() { 5 } else { 100_000 };
            buffer.extend_from_slice(rest.split_off(..random.usize(1..most).min(rest.len())).unwrap());
            joined.extend(std::iter::from_fn(|| joiner.decode(&mut buffer).unwrap()));
        }
        assert!(joined == messages);
    }

    #[test]
    fn oversized_frames_and_messages_are_refused_from_their_header() {
        let refusal = |mut joiner: Joiner, header: u32| {
            joiner.decode(&mut BytesMut::from(&header.to_be_bytes()[..])).unwrap_err().to_string()
        };
        assert!(refusal(Joiner::default(), MIB as u32 + 1).contains("1 MiB"));
        assert!(refusal(Joiner { message: vec![0; MESSAGE_LIMIT] }, 1).contains("64 MiB"));
    }
}
