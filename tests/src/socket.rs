//! A WebSocket server that can be slow to process a message, and drops it if the socket closes first.

use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio_tungstenite::tungstenite::{self, Error, Message};

/// How long a message that starts with `slow` takes to process.
const WORK: Duration = Duration::from_secs(1);

pub struct SocketServer {
    /// In the form that a flow's `sites` takes.
    pub origin: String,
    done: Arc<Mutex<Vec<String>>>,
}

impl SocketServer {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let done = Arc::<Mutex<Vec<String>>>::default();
        let shared = done.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let done = shared.clone();
                std::thread::spawn(move || serve(stream, &done));
            }
        });
        Self { origin, done }
    }

    pub fn url(&self) -> String {
        self.origin.replacen("http", "ws", 1) + "/live"
    }

    /// The messages that have taken effect, in order.
    pub fn done(&self) -> Vec<String> {
        self.done.lock().clone()
    }
}

fn serve(stream: TcpStream, done: &Mutex<Vec<String>>) -> Option<()> {
    let mut socket = tungstenite::accept(stream).ok()?;
    socket.get_ref().set_read_timeout(Some(WORK / 50)).ok()?;
    socket.send("Ready".into()).ok()?;
    let mut working: Vec<(Instant, String)> = Vec::new();
    loop {
        match socket.read() {
            Ok(Message::Close(_)) => return None,
            Ok(message) => {
                let text = String::from_utf8_lossy(&message.into_data()).into_owned();
                (text != "hang up").then_some(())?;
                let is_slow = text.starts_with("slow");
                working.push((Instant::now() + WORK * u32::from(is_slow), text));
                is_slow.then(|| socket.send("Working".into()));
            }
            Err(Error::Io(error)) if error.kind() == std::io::ErrorKind::WouldBlock => {}
            Err(_) => return None,
        }
        for (_, text) in working.extract_if(.., |(due, _)| *due <= Instant::now()) {
            done.lock().push(text.clone());
            socket.send(format!("Did {text}").into()).ok()?;
        }
    }
}
