//! Reaches a Chrome that is already running, by its DevTools WebSocket.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use refrain_language::http::is_loopback;
use refrain_language::{Code, Error, Result, Value};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_util::sync::CancellationToken;
use url::Url;

/// Chrome may ask the person whether to allow the connection.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(60);

/// Returns the connection as a pipe of NUL-ended messages, which `closed` ends.
pub(crate) async fn connect_remote(
    address: &Url,
    closed: CancellationToken,
) -> Result<DuplexStream> {
    let connecting = async {
        let endpoint = match local(address)?.scheme() {
            "ws" => address.clone(),
            _ => ask_for_endpoint(address.clone()).await?,
        };
        let place = local(&endpoint)?.socket_addrs(|| Some(80)).map_err(|why| why.to_string())?;
        let stream = TcpStream::connect(&place[..]).await.map_err(|why| why.to_string())?;
        stream.set_nodelay(true).map_err(|why| why.to_string())?;
        // A paused request comes with its whole body.
        let limits = WebSocketConfig::default().max_message_size(None).max_frame_size(None);
        let opening =
            tokio_tungstenite::client_async_with_config(endpoint.as_str(), stream, Some(limits));
        opening.await.map_err(|why| why.to_string())
    };
    let connected = tokio::time::timeout(CONNECT_TIMEOUT, connecting).await;
    let (socket, _) = connected.unwrap_or(Err("it did not respond".into())).map_err(|why| {
        let place = &address[url::Position::BeforeHost..url::Position::AfterPort];
        Error::new(Code::NoBrowser, format!("no Chrome can be reached at {place}: {why}")).hint(
            "Start it on this machine with --remote-debugging-port=9222 and a --user-data-dir, and pass --cdp http://127.0.0.1:9222.",
        )
    })?;
    let (ours, theirs) = tokio::io::duplex(1 << 16);
    let ((mut sink, mut stream), (reader, mut writer)) = (socket.split(), tokio::io::split(theirs));
    let outward = async move {
        let mut commands = BufReader::new(reader).split(0);
        while let Some(bytes) = commands.next_segment().await.ok()? {
            sink.send(Message::text(String::from_utf8(bytes).ok()?)).await.ok()?;
        }
        Some(())
    };
    let inward = async move {
        while let Some(message) = stream.next().await {
            if let Message::Text(text) = message.ok()? {
                writer.write_all(text.as_bytes()).await.ok()?;
                writer.write_u8(0).await.ok()?;
            }
        }
        Some(())
    };
    tokio::spawn(async move {
        tokio::select! {
            _ = outward => {}
            _ = inward => {}
            () = closed.cancelled() => {}
        }
    });
    Ok(ours)
}

/// The relay listens on loopback, so a browser on another machine could not use it safely.
fn local(address: &Url) -> Result<&Url, String> {
    match is_loopback(address) && matches!(address.scheme(), "http" | "ws") {
        true => Ok(address),
        false => Err("it is not an http or ws address on this machine".into()),
    }
}

async fn ask_for_endpoint(mut address: Url) -> Result<Url, String> {
    address.set_path("/json/version");
    let asking = tokio::task::spawn_blocking(move || {
        let settings = ureq::Agent::config_builder().proxy(None).max_redirects(0);
        let agent: ureq::Agent = settings.timeout_global(Some(CONNECT_TIMEOUT)).build().into();
        agent.get(address.as_str()).call()?.body_mut().read_to_string()
    });
    let text = asking.await.map_err(|why| why.to_string())?.map_err(|why| why.to_string())?;
    let version: Value = serde_json::from_str(&text).unwrap_or_default();
    let endpoint = version["webSocketDebuggerUrl"].as_str().and_then(|url| url.parse().ok());
    endpoint.ok_or_else(|| "the server there is not a DevTools server".into())
}
