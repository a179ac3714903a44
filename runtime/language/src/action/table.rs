//! Expands the table of actions into the enum and the lookups that follow from it.

macro_rules! action_table {
    (
        $(#[$meta:meta])*
        pub enum Action<T = String> {$(
            $(#[$variant_meta:meta])*
            $variant:ident $(on $target:ident)? $({ $($field:ident: $type:ty),* })?
            $(($inner:ident: $inner_type:ty))?
                => wit $wit:expr, verb $verb:literal, command $command:expr, [$($trait:ident),*];
        )*}
    ) => {
        $(#[$meta])*
        pub enum Action<T = String> {$(
            $(#[$variant_meta])*
            $variant $({ $target: Target<T> })? $({ $($field: $type),* })? $(($inner_type))?,
        )*}

        /// Each row's flow verb, in the table's order.
        const ROW_VERBS: &[&str] = &[$($verb),*];

        impl<T> Action<T> {
            /// The simple action with this flow verb: one that takes a target and nothing else.
            pub fn simple(verb: &str, target: Target<T>) -> Option<Self> {
                match verb {
                    $($($verb => Some(Self::$variant { $target: target }),)?)*
                    _ => None,
                }
            }

            #[allow(unused_variables, reason = "few rows depend on their fields")]
            fn row(&self) -> Row {
                match self {$(
                    Self::$variant { $($($field,)*)? $(0: $inner,)? .. } => Row {
                        wit: $wit,
                        verb: $verb,
                        command: $command,
                        traits: &[$(Trait::$trait),*],
                    },
                )*}
            }
        }

        /// A pattern for every simple action, so that a `match` can stay exhaustive without listing them.
        macro_rules! simple_action {
            ($binding:pat) => { $($(| $crate::Action::$variant { $target: $binding })?)* };
        }
        pub(crate) use simple_action;

        /// Calls a macro with `Name on target;` for each simple action. The host makes its bindings so.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! with_simple_actions {
            ($callback:ident) => { $callback! { $($($variant on $target;)?)* } };
        }
    };
}
pub(super) use action_table;
