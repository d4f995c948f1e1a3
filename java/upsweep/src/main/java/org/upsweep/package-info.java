/**
 * Parallel primitives and random numbers for NVIDIA GPUs and multi-core CPUs.
 *
 * <p>{@link org.upsweep.Upsweep} has the one-liners. Every algorithm takes a {@link
 * org.upsweep.DeviceStream} and {@link org.upsweep.Items}, which are Java arrays, NIO buffers or
 * device buffers. Any thread may call anything, and only {@link org.upsweep.Unchecked} can crash
 * the JVM. {@link org.upsweep.UpsweepException} lists the errors.
 */
package org.upsweep;
