//! A macro over a sheet of rows.

mod asking;
mod files;
mod interrupted;
mod keys;
mod reuse;
mod running;
mod temporal;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use refrain_tests::{Browser, Case, Outcome, Reply, Request};

use crate::browse::has;

const STEPS: &str = r#"
  - goto: /in
  - { fill: label "Word", secret: word }
  - click: button "Sign in"
  - setup: done
  - goto: /
  - { fill: label "Name", value: "${name}" }
  - { click: button "Order", gate: order, writes: [POST /orders -> 3xx] }
  - { read: css "output", as: receipt }
"#;

/// A shop that takes orders only from the latest sign-in, and `order.yaml` for it.
struct Shop {
    case: Case,
    /// Raising it ends every login.
    epoch: Arc<AtomicU32>,
}

impl Shop {
    fn with(names: &[&str]) -> Self {
        Self::on(Browser::Shell, names)
    }

    fn on(browser: Browser, names: &[&str]) -> Self {
        let (case, epoch) = (Case::on(browser, ""), Arc::new(AtomicU32::new(0)));
        let (issuing, checking) = (epoch.clone(), epoch.clone());
        case.site
            .page("/in", "<form method=post><label>Word<input type=password name=word></label><button>Sign in</button></form>")
            .route("POST /in", move |_| Reply::redirect(303, "/").with_cookie("epoch", &issuing.load(Ordering::SeqCst).to_string()))
            .route("/", move |request| match request.cookie("epoch") == Some(&checking.load(Ordering::SeqCst).to_string()) {
                true => Reply::page("<form method=post action=/orders><label>Name<input name=name></label><button>Order</button></form>"),
                false => Reply::page("Signed out"),
            })
            .route("POST /orders", accept)
            .page("/thanks", "<output></output><script>one('output').textContent = new URLSearchParams(location.search).get('name')</script>");
        let shop = Self { case, epoch };
        shop.refrain.secret("word", "plum-41-Tuba");
        shop.flow(STEPS).rows(names);
        shop
    }

    fn flow(&self, steps: &str) -> &Self {
        let header = "refrain: 1\nname: order\nbase: {base}\nparams: { name: string }\nsecrets: [word]\nallow: [POST /in]\noutputs: [receipt]\nsteps:";
        self.refrain.write("order.yaml", self.site.fill_in(&format!("{header}{steps}")));
        self
    }

    fn rows(&self, names: &[&str]) -> &Self {
        self.refrain.write("rows.csv", format!("Name\n{}\n", names.join("\n")));
        self
    }

    fn batch(&self, options: &str) -> Outcome {
        self.sh(&format!("batch order.yaml rows.csv --json -o out.jsonl {options}"))
    }

    /// One column of the results.
    fn results(&self, key: &str) -> Vec<String> {
        let cell = |line: &str| {
            serde_json::from_str::<serde_json::Value>(line).unwrap()[key]
                .as_str()
                .unwrap_or_default()
                .to_owned()
        };
        self.refrain.read("out.jsonl").lines().map(cell).collect()
    }

    /// The names in the orders that the server has received, sorted.
    fn orders(&self) -> Vec<String> {
        let orders = self.site.requests().into_iter().filter(|request| request.path == "/orders");
        let mut names: Vec<_> = orders.filter_map(|request| request.field("name")).collect();
        names.sort();
        names
    }

    fn sign_ins(&self) -> usize {
        self.site.seen().iter().filter(|seen| *seen == "POST /in").count()
    }
}

impl std::ops::Deref for Shop {
    type Target = Case;

    fn deref(&self) -> &Case {
        &self.case
    }
}

fn accept(request: &Request) -> Reply {
    Reply::redirect(303, &format!("/thanks?{}", request.text()))
}
