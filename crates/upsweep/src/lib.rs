//! Parallel primitives for NVIDIA GPUs and multi-core CPUs.
