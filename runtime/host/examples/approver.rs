//! Runs a macro, with an approver that lets small orders through. Start `refrain demo --serve`, and then:
//!
//! `cargo run -p refrain-host --example approver -- URL PACKS`

use std::sync::Arc;

use refrain_host::{
    Answer, Approver, Error, Finished, Host, Macro, Question, Result, RunOptions, Subject,
    async_trait, parse_base,
};

#[tokio::main]
async fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [shop, packs] = &arguments[..] else {
        return Err(Error::input("give the shop's URL and a number of packs"));
    };
    let finished = order_tea(&Host::open_default()?, shop, packs).await?;
    match finished.error {
        Some(error) => return Err(error),
        None => println!("{}", finished.outputs["receipt"]),
    }
    Ok(())
}

struct Budget {
    euros: f64,
}

#[async_trait]
impl Approver for Budget {
    async fn ask(&self, question: &Question) -> Result<Answer> {
        // The host reads the scene from the live page: "2 × Sencha, €17.00 in all …".
        let Subject::Step { scene: Some(scene), .. } = &question.subject else {
            return Ok(Answer::No("the budget".into()));
        };
        let total = scene.context.split(' ').find_map(|word| word.strip_prefix('€'));
        Ok(match total.and_then(|total| total.parse::<f64>().ok()) {
            Some(total) if total <= self.euros => Answer::Yes("the budget".into()),
            _ => Answer::No("the budget".into()),
        })
    }
}

pub async fn order_tea(host: &Host, shop: &str, packs: &str) -> Result<Finished> {
    let code = Macro::from_own_yaml(include_str!("order-tea.yaml"))?;
    let mut options = RunOptions::default();
    options.base = Some(parse_base(shop)?);
    options.params = vec![("packs".into(), packs.into())];
    options.approver = Arc::new(Budget { euros: 20.0 });
    host.run(&code, &options).await
}
