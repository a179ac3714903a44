use refrain_guest::{Result, any, output, page};

refrain_guest::define! {
    manifest {
        name: "new-macro",
        base: "https://example.com",
        outputs: ["title", "links"],
    }
    struct Params {
        /// How many links to list
        limit: u32 = 3,
    }
    run = run;
}

fn run(params: Params) -> Result {
    page::goto("/")?;
    let links = any("link").all()?;
    let texts = links.iter().take(params.limit as usize).map(|link| link.text());
    output("title", page::title()?);
    output("links", texts.collect::<Result<Vec<_>>>()?);
    Ok(())
}
