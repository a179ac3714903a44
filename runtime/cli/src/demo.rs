//! `demo`: a shipped recording, replayed against a shop that we serve ourselves.

mod shop;

use std::process::ExitCode;

use clap::Args;
use refrain_host::Macro;
use refrain_language::{Error, Flow, Result};
use shop::Shop;

use crate::output::{Output, Tone, say};
use crate::run::flags::StartFlags;

const RECORDING: &str = include_str!("../demo-shop.yaml");

#[derive(Args)]
pub struct Arguments {
    /// Only serve the shop, until Ctrl-C, to try `refrain record` on it. It prints each order
    #[arg(long)]
    serve: bool,
    /// The shop's port on loopback, which a recording keeps [default: any free one]
    #[arg(long, requires = "serve")]
    port: Option<u16>,
    #[command(flatten)]
    flags: StartFlags,
}

impl Arguments {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        if self.flags.job.update {
            return Err(Error::input(
                "the demo's recording is built in, so --update has no file to write",
            ));
        }
        let shop = Shop::open(self.port.unwrap_or(0), self.serve).await?;
        say(Tone::Faint, &format!("A demo shop is open at {}", shop.url));
        if self.serve {
            return std::future::pending().await;
        }
        let flow =
            Flow::parse(RECORDING).map_err(|problems| problems.to_error("demo-shop.yaml"))?;
        let host = crate::open_host()?;
        let mut options = self.flags.options(&host)?;
        // The shop is new each time, so no earlier run's order is in it.
        options.again = true;
        options.base.get_or_insert(shop.url.clone());
        let finished = host.run(&Macro::from_own_flow(&flow)?, &options).await?;
        let status = crate::run::report(&finished, output);
        if self.flags.job.base.is_none() {
            say(
                Tone::Faint,
                &format!(
                    "Orders that the shop received: {}. `refrain report {}` shows the whole run.",
                    shop.orders(),
                    finished.run
                ),
            );
        }
        Ok(status)
    }
}
