//! HTTP/2, with its faults.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use h2::server::SendResponse;
use h2::{Reason, RecvStream};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::{Fault, Request, State};

pub(super) async fn serve(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    state: &Arc<State>,
) -> io::Result<()> {
    // With windows this large, only TCP holds an upload back.
    let mut builder = h2::server::Builder::new();
    builder.initial_window_size(64 << 20).initial_connection_window_size(64 << 20);
    let mut connection = builder.handshake(&mut stream).await.map_err(io::Error::other)?;
    let (report_fault, mut faults) = unbounded_channel();
    let fault = loop {
        tokio::select! {
            accepted = connection.accept() => {
                let Some(Ok((request, response))) = accepted else { return Ok(()) };
                tokio::spawn(serve_stream(request, response, state.clone(), report_fault.clone()));
            }
            Some(fault) = faults.recv() => match fault {
                Fault::GoAway => connection.abrupt_shutdown(Reason::NO_ERROR),
                _ => break fault,
            },
        }
    };
    drop(connection);
    if fault == Fault::TlsClose { stream.shutdown().await } else { Ok(()) }
}

async fn serve_stream(
    request: http::Request<RecvStream>,
    mut response: SendResponse<Bytes>,
    state: Arc<State>,
    connection_faults: UnboundedSender<Fault>,
) -> Result<(), h2::Error> {
    let reply = state.respond(read_request(request).await?).await;
    match reply.fault {
        Some(Fault::ResetStream) => response.send_reset(Reason::INTERNAL_ERROR),
        Some(Fault::RefuseStream) => response.send_reset(Reason::REFUSED_STREAM),
        Some(fault) => {
            if fault != Fault::Silence {
                connection_faults.send(fault).ok();
            }
            // Dropping the response any sooner would reset the stream.
            connection_faults.closed().await;
        }
        None => {
            let mut head = http::Response::builder().status(reply.status);
            for (name, value) in &reply.headers {
                head = head.header(name, value);
            }
            response
                .send_response(head.body(()).unwrap(), false)?
                .send_data(reply.body.into(), true)?;
        }
    }
    Ok(())
}

async fn read_request(request: http::Request<RecvStream>) -> Result<Request, h2::Error> {
    let (head, mut body) = request.into_parts();
    let host = head.uri.authority().map(|host| ("host".to_owned(), host.to_string()));
    let headers = head
        .headers
        .iter()
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
    let target = head.uri.path_and_query().map_or("/", |target| target.as_str());
    let mut request = Request::new(head.method.as_str(), target, headers.chain(host).collect());
    while let Some(chunk) = body.data().await.transpose()? {
        body.flow_control().release_capacity(chunk.len())?;
        request.body.extend(chunk);
    }
    Ok(request)
}
