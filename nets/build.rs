//! Compiles the CUDA kernels, if they are wanted.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "cuda")]
    cudaforge::KernelBuilder::new()
        .source_files(["src/lc0/cuda/kernels.cu"])
        .watch(["src/lc0/cuda/attention.cuh", "src/lc0/cuda/packs.cuh"])
        .arg("-std=c++17")
        .build_ptx()?;
    Ok(())
}
