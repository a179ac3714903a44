//! What the dashboard and the MCP server share: a port on loopback that only its token's holder can use.

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use refrain_host::{CancellationToken, ReservedPort};
use refrain_language::{Error, Result};
use sha2::{Digest, Sha256};
use tokio::net::{TcpListener, TcpSocket};

/// A listening port, with the token that its requests need.
pub struct Loopback {
    listener: TcpListener,
    _reserved: ReservedPort,
    pub port: u16,
    pub token: String,
}

impl Loopback {
    /// Port 0 is any free one. Without a token, it makes one.
    pub fn open(port: u16, token: Option<String>) -> Result<Self> {
        let token = token.unwrap_or_else(|| format!("{:032x}", rand::random::<u128>()));
        let opening = || {
            let socket = TcpSocket::new_v4()?;
            socket.set_reuseaddr(true)?;
            socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
            let port = socket.local_addr()?.port();
            // Reserve it before listening, so that no browser of ours can ever connect.
            let reserved = ReservedPort::new(port)?;
            Ok(Self { listener: socket.listen(128)?, _reserved: reserved, port, token })
        };
        opening().map_err(|error: std::io::Error| {
            Error::input(format!("port {port} cannot be opened for listening: {error}"))
                .hint("Name another with --port, or 0 for any free one.")
        })
    }

    /// Serves until `stop`. Only `guarded` takes the token, as a bearer. No cookie is used, so
    /// another site's request never carries it.
    pub(crate) async fn serve(
        self,
        open: Router,
        guarded: Router,
        stop: CancellationToken,
    ) -> Result<()> {
        let bearer = Arc::new(Sha256::digest(format!("Bearer {}", self.token)).to_vec());
        let routes = open
            .merge(guarded.route_layer(from_fn_with_state(bearer, require_token)))
            .layer(from_fn_with_state(self.port, require_own_origin));
        self.serve_as_is(routes, stop).await
    }

    /// For routes that have guards of their own.
    pub(crate) async fn serve_as_is(self, routes: Router, stop: CancellationToken) -> Result<()> {
        let served =
            stop.run_until_cancelled(axum::serve(self.listener, routes).into_future()).await;
        served
            .transpose()
            .map(drop)
            .map_err(|error| Error::input(format!("it cannot serve: {error}")))
    }
}

/// Digests are compared, so that the time taken says nothing of the token.
async fn require_token(
    State(bearer): State<Arc<Vec<u8>>>,
    request: Request,
    next: Next,
) -> Response {
    let given = request.headers().get(header::AUTHORIZATION).map(Sha256::digest);
    if given.is_some_and(|given| given[..] == bearer[..]) {
        return next.run(request).await;
    }
    let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
    (StatusCode::UNAUTHORIZED, challenge, "The token is missing or wrong.").into_response()
}

async fn require_own_origin(State(port): State<u16>, request: Request, next: Next) -> Response {
    match is_own(request.headers(), port) {
        true => next.run(request).await,
        false => {
            (StatusCode::FORBIDDEN, "The request is for, or from, another site.").into_response()
        }
    }
}

/// `Host` reveals DNS rebinding. `Origin` and `Sec-Fetch-Site` reveal a request from another site.
fn is_own(headers: &HeaderMap, port: u16) -> bool {
    let all = |name: &str| headers.get_all(name).iter().map(|value| value.to_str().unwrap_or("?"));
    let hosts = [format!("127.0.0.1:{port}"), format!("localhost:{port}")];
    let Some(host) = hosts.iter().find(|own| all("host").eq([own.as_str()])) else { return false };
    // A link to the dashboard may be followed from anywhere, as that only loads its empty page.
    let is_followed = all("sec-fetch-dest").eq(["document"]);
    all("origin").all(|origin| origin.strip_prefix("http://") == Some(host))
        && all("sec-fetch-site").all(|site| matches!(site, "same-origin" | "none") || is_followed)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_requests_for_and_from_this_origin_pass() {
        for (headers, passes) in [
            ("host=127.0.0.1:80", true),
            ("host=localhost:80 origin=http://localhost:80 sec-fetch-site=same-origin", true),
            ("host=localhost:80 sec-fetch-site=cross-site sec-fetch-dest=document", true),
            ("host=localhost:80 sec-fetch-site=cross-site", false),
            ("host=localhost:80 origin=http://localhost:81", false),
            ("host=localhost:80 host=localhost:80", false),
            ("host=example.com:80", false),
        ] {
            let mut map = super::HeaderMap::new();
            for (name, value) in headers.split(' ').filter_map(|header| header.split_once('=')) {
                map.append(name, value.parse().unwrap());
            }
            assert_eq!(super::is_own(&map, 80), passes, "{headers}");
        }
    }
}
