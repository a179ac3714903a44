//! HTTP/1.1 on a bare stream, since a server library would not misbehave on request.

use std::io;

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

use super::{Fault, Reply, Request, State};

pub(super) async fn serve(
    stream: impl AsyncRead + AsyncWrite + Unpin,
    state: &State,
) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let request = read_request(&mut stream).await?;
        let wants_body = request.method != "HEAD";
        let is_last = request.header("connection") == Some("close");
        let reply = state.respond(request).await;
        match reply.fault {
            Some(Fault::TlsClose) => return stream.shutdown().await,
            Some(Fault::Silence) => {
                return tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.map(drop);
            }
            Some(_) => return Ok(()),
            None => stream.write_all(&encode(&reply, wants_body)).await?,
        }
        stream.flush().await?;
        if is_last {
            return stream.shutdown().await;
        }
        if let Some(delay) = reply.close_after {
            // A connection that is used again in time is not idle, and stays open.
            if delay.is_zero() || tokio::time::timeout(delay, stream.fill_buf()).await.is_err() {
                return stream.shutdown().await;
            }
        }
    }
}

async fn read_request(stream: &mut BufReader<impl AsyncRead + Unpin>) -> io::Result<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        if stream.read_until(b'\n', &mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).map_err(io::Error::other)?;
    let headers = parsed
        .headers
        .iter()
        .map(|header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into()));
    let mut request = Request::new(
        parsed.method.unwrap_or_default(),
        parsed.path.unwrap_or_default(),
        headers.collect(),
    );
    let length =
        request.header("content-length").map_or(Ok(0), str::parse).map_err(io::Error::other)?;
    request.body.resize(length, 0);
    stream.read_exact(&mut request.body).await?;
    Ok(request)
}

fn encode(reply: &Reply, with_body: bool) -> Vec<u8> {
    let reason =
        http::StatusCode::from_u16(reply.status).ok().and_then(|status| status.canonical_reason());
    let mut head = format!("HTTP/1.1 {} {}\r\n", reply.status, reason.unwrap_or_default());
    for (name, value) in &reply.headers {
        head += &format!("{name}: {value}\r\n");
    }
    head += &format!("content-length: {}\r\n\r\n", reply.body.len());
    [head.as_bytes(), if with_body { &reply.body } else { &[] }].concat()
}
