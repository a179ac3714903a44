//! Orders tea with typed calls and one-line commands. Start `refrain demo --serve`, and then:
//!
//! `cargo run -p refrain-host --example drive -- URL`

use refrain_host::{Error, Host, PageOptions, Result, Writes};

#[tokio::main]
async fn main() -> Result<()> {
    let shop = std::env::args().nth(1).ok_or_else(|| Error::input("give the shop's URL"))?;
    println!("{}", order_tea(&Host::open_default()?, &shop).await?);
    Ok(())
}

pub async fn order_tea(host: &Host, shop: &str) -> Result<String> {
    let mut options = PageOptions::default();
    options.writes = Writes::Allow;
    let mut page = host.open_page(&options).await?;

    page.goto(shop).await?;
    page.fill(r#"label "Packs" in row "Assam""#, "3").await?;
    page.click(r#"button "Buy" in row "Assam""#).await?;

    page.command(r#"{ fill: label "Address", value: 1 Example Street }"#).await?;
    page.command(r#"click: button "Place order""#).await?;

    let receipt = page.text("status").await?;
    page.close().await?;
    Ok(receipt)
}
