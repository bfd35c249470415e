//! Calls into libraries that are loaded at run time.

/// Calls a function by its name, with its C signature given beside the arguments. The error is that the library lacks it.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $kind:ty),*) $(-> $result:ty)?) => {
        $library.get::<unsafe extern "C" fn($($kind),*) $(-> $result)?>(stringify!($name)).map(|function| function($($argument),*))
    };
}

pub(crate) use call;
