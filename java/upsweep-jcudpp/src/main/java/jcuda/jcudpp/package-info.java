/** JCudpp's interface, served by Upsweep. Start at {@link jcuda.jcudpp.JCudpp}. */
package jcuda.jcudpp;
