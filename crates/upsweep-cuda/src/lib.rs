//! The CUDA driver and NVRTC, opened at run time.
