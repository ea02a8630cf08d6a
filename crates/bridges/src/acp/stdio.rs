//! Standard input and output as lines. The protocol's own transport would hold a line of any length.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use agent_client_protocol::Lines;
use kioku_protocol::wire::MAX_FRAME_BYTES;
use tokio::io::{Stdin, Stdout};
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, Encoder, FramedRead, FramedWrite, LinesCodec, LinesCodecError};

#[derive(Clone)]
pub struct BoundedLines {
    codec: LinesCodec,
    overflowed: Arc<AtomicBool>,
}

impl BoundedLines {
    pub fn new() -> Self {
        Self { codec: LinesCodec::new_with_max_length(MAX_FRAME_BYTES), overflowed: Arc::default() }
    }

    pub fn transport(&self) -> Lines<FramedWrite<Stdout, Self>, FramedRead<Stdin, Self>> {
        let outgoing = FramedWrite::new(tokio::io::stdout(), self.clone());
        Lines::new(outgoing, FramedRead::new(tokio::io::stdin(), self.clone()))
    }

    /// Whether a line that was too long has ended the transport.
    pub fn has_overflowed(&self) -> bool {
        self.overflowed.load(Ordering::Relaxed)
    }

    fn failure(&self, cause: LinesCodecError) -> io::Error {
        self.overflowed.fetch_or(matches!(cause, LinesCodecError::MaxLineLengthExceeded), Ordering::Relaxed);
        io::Error::other(cause)
    }
}

impl Decoder for BoundedLines {
    type Item = String;
    type Error = io::Error;

    fn decode(&mut self, bytes: &mut BytesMut) -> io::Result<Option<String>> {
        self.codec.decode(bytes).map_err(|cause| self.failure(cause))
    }

    fn decode_eof(&mut self, bytes: &mut BytesMut) -> io::Result<Option<String>> {
        self.codec.decode_eof(bytes).map_err(|cause| self.failure(cause))
    }
}

impl Encoder<String> for BoundedLines {
    type Error = io::Error;

    fn encode(&mut self, line: String, bytes: &mut BytesMut) -> io::Result<()> {
        self.codec.encode(line, bytes).map_err(io::Error::other)
    }
}
