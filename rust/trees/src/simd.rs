//! Choosing vector instructions at run time.

/// Evaluates `$work` with `$simd` as the token of the processor's vector instructions.
///
/// All vectors have 256 bits, so of the four levels of x86 only AVX2 and the baseline are compiled.
/// That halves the code and the time to build it.
#[cfg(target_arch = "x86_64")]
macro_rules! dispatch {
    ($simd:ident => $work:expr) => {{
        let level = fearless_simd::Level::new();
        if let Some($simd) = level.as_avx2() {
            fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $work,
            )
        } else {
            let $simd = level.as_sse2().expect("every x86-64 processor has SSE2");
            fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $work,
            )
        }
    }};
}

#[cfg(not(target_arch = "x86_64"))]
macro_rules! dispatch {
    ($simd:ident => $work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $work)
    };
}

pub(crate) use dispatch;
