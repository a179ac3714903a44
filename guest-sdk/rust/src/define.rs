//! Declares a macro: its manifest, which is written into the module as it compiles, and its typed
//! parameters.

use crate::raw::refrain::browser::invocation;
use crate::{Error, Result, Value};

/// A type that a parameter can have. [`choice!`](crate::choice) declares an enum that is one.
pub trait Param: Sized {
    const TYPE: &'static str;
    #[doc(hidden)]
    const VALUES: &'static [Part] = &[];

    fn from_value(value: &Value) -> Option<Self>;
}

/// The path of a file that the macro may upload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File(pub String);

macro_rules! params {
    ($($type:ty: $name:literal, $read:expr;)*) => {$(
        impl Param for $type {
            const TYPE: &'static str = $name;

            fn from_value(value: &Value) -> Option<Self> {
                let read: fn(&Value) -> Option<Self> = $read;
                read(value)
            }
        }
    )*};
}

params! {
    String: "string", |value| value.as_text().map(str::to_owned);
    File: "file", |value| String::from_value(value).map(File);
    bool: "boolean", |value| if let Value::Boolean(flag) = value { Some(*flag) } else { None };
    f64: "number", Value::as_number;
    i64: "number", |value| value.as_number().filter(|number| number.fract() == 0.0 && number.abs() < 9e15).map(|number| number as i64);
    u32: "number", |value| i64::from_value(value)?.try_into().ok();
}

impl<T: Param> Param for Vec<T> {
    const TYPE: &'static str = "list";
    const VALUES: &'static [Part] = T::VALUES;

    /// An item from the command line is text, whatever it holds.
    fn from_value(value: &Value) -> Option<Self> {
        let number = |item: &Value| Some(Value::Number(item.as_text()?.parse().ok()?));
        value
            .items()
            .iter()
            .map(|item| T::from_value(item).or_else(|| T::from_value(&number(item)?)))
            .collect()
    }
}

pub fn param<T: Param>(name: &str) -> Result<T> {
    let unfit = || {
        Error::new(&format!("the parameter `{name}` is not a valid {}", std::any::type_name::<T>()))
    };
    T::from_value(&Value::from_host(invocation::param(name))).ok_or_else(unfit)
}

/// The sandbox discards what a panic prints, so it becomes the macro's failure.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let error = Error::new(panic.payload_as_str().unwrap_or("it panicked"));
        if let Some(place) = panic.location() {
            error.locate(&format!("{}:{}", place.file(), place.line()));
        }
        invocation::fail(&error);
    }));
}

/// A part of a manifest.
pub enum Part {
    Text(&'static str),
    List(&'static [Part]),
    Map(&'static [(&'static str, Part)]),
}

impl Part {
    pub const fn length(&self) -> usize {
        self.write(&mut [], 0)
    }

    pub const fn to_json<const LENGTH: usize>(&self) -> [u8; LENGTH] {
        let mut json = [0; LENGTH];
        self.write(&mut json, 0);
        json
    }

    /// Writes what fits from `at` on, and gives where it ends.
    const fn write(&self, json: &mut [u8], mut at: usize) -> usize {
        let mut index = 0;
        match self {
            Self::Text(text) => {
                at = put(json, at, b"\"");
                while index < text.len() {
                    let byte = text.as_bytes()[index];
                    at = match byte {
                        b'"' | b'\\' => put(json, at, &[b'\\', byte]),
                        ..b' ' => put(json, at, b" "),
                        _ => put(json, at, &[byte]),
                    };
                    index += 1;
                }
                put(json, at, b"\"")
            }
            Self::List(items) => {
                at = put(json, at, b"[");
                while index < items.len() {
                    at = items[index].write(json, at);
                    at = put(json, at, b",");
                    index += 1;
                }
                put(json, at, b"]")
            }
            Self::Map(entries) => {
                at = put(json, at, b"{");
                while index < entries.len() {
                    let (key, value) = &entries[index];
                    if !matches!(value, Self::Text(text) if text.is_empty() && matches!(key.as_bytes(), b"help"))
                    {
                        at = Self::Text(key).write(json, at);
                        at = put(json, at, b": ");
                        at = value.write(json, at);
                        at = put(json, at, b",");
                    }
                    index += 1;
                }
                put(json, at, b"}")
            }
        }
    }
}

const fn put(json: &mut [u8], at: usize, bytes: &[u8]) -> usize {
    if at + bytes.len() <= json.len() {
        json.split_at_mut(at).1.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
    }
    at + bytes.len()
}

#[doc(hidden)]
#[macro_export]
macro_rules! __part {
    (@key $key:ident) => { stringify!($key) };
    (@key $key:literal) => { $key };
    ({ $($key:tt: $value:tt),* $(,)? }) => {
        $crate::define::Part::Map(&[$(($crate::__part!(@key $key), $crate::__part!($value))),*])
    };
    ([ $($item:tt),* $(,)? ]) => { $crate::define::Part::List(&[$($crate::__part!($item)),*]) };
    ($text:literal) => { $crate::define::Part::Text(concat!($text)) };
}

/// Declares the macro. `manifest` takes the keys of a flow's header, other than `params`.
///
/// Each field of the struct is a parameter: its doc comment is its help, and `= VALUE` its default.
/// `run` names a `fn(Params) -> Result`.
#[macro_export]
macro_rules! define {
    (
        manifest { $($key:ident: $value:tt),* $(,)? }
        struct $params:ident { $($(#[doc = $help:literal])* $field:ident: $type:ty $(= $default:tt)?),* $(,)? }
        run = $run:path;
    ) => {
        pub struct $params {
            $($(#[doc = $help])* pub $field: $type,)*
        }

        /// The macro's one export.
        pub struct RefrainMacro;

        impl $crate::raw::Guest for RefrainMacro {
            fn run() -> $crate::Result {
                $crate::define::report_panics();
                $run($params { $($field: $crate::define::param(stringify!($field))?,)* })
            }
        }

        #[cfg(target_arch = "wasm32")]
        const _: () = {
            use $crate::define::Part;
            const MANIFEST: Part = Part::Map(&[
                $((stringify!($key), $crate::__part!($value)),)*
                ("params", Part::Map(&[$((stringify!($field), Part::Map(&[
                    ("type", Part::Text(<$type as $crate::Param>::TYPE)),
                    ("values", Part::List(<$type as $crate::Param>::VALUES)),
                    ("help", Part::Text(concat!($($help),*).trim_ascii())),
                    $(("default", $crate::__part!($default)),)?
                ]))),*])),
            ]);
            #[unsafe(link_section = "refrain-header")]
            #[used]
            static HEADER: [u8; MANIFEST.length()] = MANIFEST.to_json();
            $crate::raw::export_run!(RefrainMacro with_types_in $crate::raw);
        };
    };
}

/// Declares an enum that can be a parameter's type: `choice!(Size { Small = "small", Large = "large" })`.
#[macro_export]
macro_rules! choice {
    ($name:ident { $($case:ident = $text:literal),+ $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($case),+ }

        impl $crate::Param for $name {
            const TYPE: &'static str = "enum";
            const VALUES: &'static [$crate::define::Part] = &[$($crate::define::Part::Text($text)),+];

            fn from_value(value: &$crate::Value) -> Option<Self> {
                match value.as_text()? {
                    $($text => Some(Self::$case),)+
                    _ => None,
                }
            }
        }
    };
}
