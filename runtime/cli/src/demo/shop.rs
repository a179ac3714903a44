//! The demo's shop. It has one customer, and forgets everything when it closes.

use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::{Form, Path, State};
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use minijinja::value::Serde;
use refrain_language::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::output::{Tone, say};

/// Names, what they are like, and prices in cents.
const TEAS: &[(&str, &str, u32)] = &[
    ("Sencha", "Green, grassy, 100 g", 850),
    ("Assam", "Black, malty, 100 g", 640),
    ("Rooibos", "Red, sweet, 150 g", 590),
];

#[derive(Clone)]
pub struct Shop {
    pub url: Url,
    prints_orders: bool,
    books: Arc<Mutex<Books>>,
}

#[derive(Default)]
struct Books {
    basket: Option<Basket>,
    orders: Vec<(Basket, Delivery)>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Basket {
    tea: usize,
    packs: u8,
}

#[derive(Deserialize, Serialize)]
struct Delivery {
    address: String,
    shipping: String,
}

impl Shop {
    pub async fn open(port: u16, prints_orders: bool) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(
                Code::Navigation,
                format!("the demo's shop cannot listen on loopback: {cause}"),
            )
        };
        let listener =
            tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|error| {
                match port {
                    0 => failed(&error),
                    _ => failed(&error).hint("Choose another --port."),
                }
            })?;
        let address = listener.local_addr().map_err(|error| failed(&error))?;
        let shop = Self {
            url: format!("http://{address}").parse().map_err(|error| failed(&error))?,
            prints_orders,
            books: Arc::default(),
        };
        let routes = axum::Router::new()
            .route("/", get(async || page(json!({}))))
            .route("/basket", post(fill_basket))
            .route("/checkout", get(checkout))
            .route("/orders", post(place_order))
            .route("/orders/{number}", get(receipt));
        tokio::spawn(axum::serve(listener, routes.with_state(shop.clone())).into_future());
        Ok(shop)
    }

    pub fn orders(&self) -> usize {
        self.books().orders.len()
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn fill_basket(State(shop): State<Shop>, Form(basket): Form<Basket>) -> Redirect {
    shop.books().basket = Some(basket).filter(|basket| basket.tea < TEAS.len() && basket.packs > 0);
    Redirect::to("/checkout")
}

async fn checkout(State(shop): State<Shop>) -> Response {
    page(json!({ "basket": shop.books().basket }))
}

async fn place_order(State(shop): State<Shop>, Form(delivery): Form<Delivery>) -> Response {
    let mut books = shop.books();
    let Some(basket) = books.basket.take() else {
        return (StatusCode::CONFLICT, "The basket is empty.").into_response();
    };
    let number = books.orders.len() + 1;
    if shop.prints_orders {
        let (packs, tea, address) = (basket.packs, TEAS[basket.tea].0, &delivery.address);
        say(Tone::Plain, &format!("Order {number}: {packs} × {tea}, to {address}"));
    }
    books.orders.push((basket, delivery));
    Redirect::to(&format!("/orders/{number}")).into_response()
}

async fn receipt(State(shop): State<Shop>, Path(number): Path<usize>) -> Response {
    match shop.books().orders.get(number.wrapping_sub(1)) {
        Some((basket, delivery)) => {
            page(json!({ "basket": basket, "delivery": delivery, "number": number }))
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

fn page(mut data: serde_json::Value) -> Response {
    data["teas"] = json!(TEAS);
    let mut templates = minijinja::Environment::new();
    templates.add_filter("euros", |cents: u32| format!("€{}.{:02}", cents / 100, cents % 100));
    match templates.render_named_str("shop.html", include_str!("shop.html"), Serde(&data)) {
        Ok(html) => Html(html).into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}
