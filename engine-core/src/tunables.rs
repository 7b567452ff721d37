//! Search constants that a tuner can vary. Their names and meanings change without notice.

/// What a tuner needs to know about one constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tunable {
    /// The field's name, which is also its option name.
    pub name: &'static str,
    /// The shipped value.
    pub default: i32,
    /// The lowest value allowed.
    pub min: i32,
    /// The highest value allowed.
    pub max: i32,
    /// A change large enough to measure: SPSA's final perturbation.
    pub step: i32,
}

impl Tunable {
    #[doc(hidden)]
    pub const fn new(name: &'static str, default: i32, min: i32, max: i32, step: i32) -> Self {
        assert!(min <= default && default <= max && step > 0);
        Self {
            name,
            default,
            min,
            max,
            step,
        }
    }
}

/// Declares a struct of `i32` constants, each once, with its default, range and step.
///
/// ```
/// engine_core::tunables! {
///     /// Pruning margins.
///     pub struct Margins {
///         /// Per ply of depth.
///         futility = 250, 100..=500, step 20;
///     }
/// }
/// let mut margins = Margins::default();
/// *margins.field("futility").unwrap() += Margins::DECLARED[0].step;
/// assert_eq!(margins.futility, 270);
/// ```
#[macro_export]
macro_rules! tunables {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $($(#[$doc:meta])* $field:ident = $default:literal, $min:literal..=$max:literal, step $step:literal;)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct $name {
            $($(#[$doc])* pub $field: i32,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            /// Every field, in order.
            pub const DECLARED: &[$crate::tunables::Tunable] = &[
                $($crate::tunables::Tunable::new(stringify!($field), $default, $min, $max, $step),)*
            ];

            /// The field of that name. The caller keeps it within its declared range.
            pub fn field(&mut self, name: &str) -> Option<&mut i32> {
                match name {
                    $(stringify!($field) => Some(&mut self.$field),)*
                    _ => None,
                }
            }
        }
    };
}
