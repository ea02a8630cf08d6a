//! Just enough HTTP/1.1 to misbehave on purpose, which a real server library will not do.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::render::{self, Stream};
use super::request::Request;
use super::step::{Body, Fault, Step};

pub(crate) struct Incoming {
    pub method: String,
    pub target: String,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

/// An error from any method means that the connection is over.
pub(crate) struct Connection<'a> {
    reader: BufReader<&'a TcpStream>,
    writer: BufWriter<&'a TcpStream>,
}

impl<'a> Connection<'a> {
    pub fn new(socket: &'a TcpStream) -> Self {
        Self { reader: BufReader::new(socket), writer: BufWriter::new(socket) }
    }

    pub fn receive(&mut self) -> io::Result<Incoming> {
        let mut lines = self.reader.by_ref().lines();
        let start = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        let mut words = start.split(' ').map(str::to_owned);
        let (method, target) = words.next().zip(words.next()).ok_or(io::ErrorKind::InvalidData)?;
        let mut headers = BTreeMap::new();
        while let Some((name, value)) = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??.split_once(':') {
            headers.insert(name.to_lowercase(), value.trim().to_owned());
        }
        let mut body = vec![0; headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0)];
        self.reader.read_exact(&mut body)?;
        Ok(Incoming { method, target, headers, body: String::from_utf8(body).map_err(io::Error::other)? })
    }

    pub fn play(&mut self, step: Step, request: &Request) -> io::Result<()> {
        step.held.iter().for_each(|gate| gate.pass());
        match &step.body {
            Body::Reply(reply) => self.stream(&render::reply(reply, request), &step),
            Body::Sse(bytes) => self.stream(&Stream { bytes: bytes.clone(), half_way: bytes.len() }, &step),
            Body::Plain { status, body } => self.respond(*status, &step.headers, body),
            Body::Error { status, message } => {
                self.respond(*status, &step.headers, &render::error(request.api, *status, message))
            }
        }
    }

    pub fn respond(&mut self, status: u16, headers: &[(String, String)], body: &str) -> io::Result<()> {
        self.head(status, &format!("content-type: application/json\r\ncontent-length: {}", body.len()), headers)?;
        self.writer.write_all(body.as_bytes())?;
        self.writer.flush()
    }

    fn stream(&mut self, stream: &Stream, step: &Step) -> io::Result<()> {
        let size = if step.byte_by_byte { 1 } else { usize::MAX };
        let (first, mut rest) = stream.bytes.split_at(stream.half_way);
        self.head(200, "content-type: text/event-stream\r\ntransfer-encoding: chunked", &step.headers)?;
        self.chunks(first, size)?;
        if let Some(fault) = &step.fault {
            self.writer.flush()?;
            match fault {
                Fault::Pause(gate) => gate.pass(),
                Fault::Cut => rest = &[],
                Fault::Reset => {
                    rustix::net::sockopt::set_socket_linger(self.writer.get_ref(), Some(Duration::ZERO))?;
                    return Err(io::ErrorKind::ConnectionReset.into());
                }
                Fault::Stall => return self.reader.fill_buf().and(Err(io::ErrorKind::TimedOut.into())),
                Fault::Comments => loop {
                    self.chunks(b": still here\n\n", size)?;
                    self.writer.flush()?;
                    std::thread::sleep(Duration::from_millis(5));
                },
            }
        }
        self.chunks(rest, size)?;
        self.writer.write_all(b"0\r\n\r\n")?;
        self.writer.flush()
    }

    fn head(&mut self, status: u16, framing: &str, headers: &[(String, String)]) -> io::Result<()> {
        let extra: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        write!(self.writer, "HTTP/1.1 {status} Scripted\r\n{framing}\r\n{extra}\r\n")
    }

    fn chunks(&mut self, bytes: &[u8], size: usize) -> io::Result<()> {
        bytes.chunks(size).try_for_each(|chunk| {
            write!(self.writer, "{:x}\r\n", chunk.len())?;
            self.writer.write_all(chunk)?;
            self.writer.write_all(b"\r\n")
        })
    }
}
