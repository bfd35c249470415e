// The C++ compiler's flags, for `build.rs` as well as for builds at run time.

pub const FLAGS: &[&str] = &[
    "-xc++",
    "-std=c++17",
    "-O2",
    "-fno-exceptions",
    "-fno-rtti",
    "-fno-strict-aliasing",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-Wno-psabi",
    "-Werror=return-type",
];

/// Not `-ffast-math`, which would assume that no NaN exists, and reorder the watertight triangle test.
pub const FAST_MATH_FLAGS: &[&str] = &["-ffp-contract=fast", "-freciprocal-math", "-fno-signed-zeros"];
