//! The core's tests, one module a subject. They form one program, so that it is linked once.

mod adcp;
mod allocation;
mod builder;
mod derived;
mod fast_base;
mod fast_url;
mod field;
#[cfg(feature = "http")]
mod http;
mod limits;
mod names;
mod params;
mod signature;
mod support;
mod token;
mod url;
