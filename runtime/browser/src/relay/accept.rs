//! Takes a listener's next connection, whatever errors come first.

use std::io;
use std::time::Duration;

/// An error such as a lack of file descriptors repeats at once for as long as it lasts.
const RETRY_DELAY: Duration = Duration::from_millis(100);

pub(super) async fn next<T, F: Future<Output = io::Result<T>>>(mut accept: impl FnMut() -> F) -> T {
    loop {
        match accept().await {
            Ok(connection) => return connection,
            Err(error) => tracing::debug!("the relay cannot accept a connection: {error}"),
        }
        tokio::time::sleep(RETRY_DELAY).await;
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::future::ready;

    use futures_util::FutureExt;

    #[tokio::test]
    async fn waits_after_each_error_and_goes_on() {
        let tries = Cell::new(0);
        let mut accepting = Box::pin(super::next(|| {
            tries.set(tries.get() + 1);
            ready(if tries.get() < 3 { Err(rustix::io::Errno::MFILE.into()) } else { Ok("client") })
        }));
        assert_eq!((accepting.as_mut().now_or_never(), tries.get()), (None, 1));
        assert_eq!(accepting.await, "client");
    }
}
